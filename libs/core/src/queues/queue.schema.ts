import { apiJson, PROCESSING_STRATEGIES, SUBMIT_STRATEGIES } from '@thornbill/entities';
import { MAX_NAME_LENGTH } from '@thornbill/model';
import { queueKind, type StoredQueue } from '@thornbill/rules';
import { z } from 'zod';
import { document, flag, orElse, tenantEntityFields } from '../rest/schemas.js';

const MAX_PARTITIONS = 100;

/** Short enough to stay a Kafka topic name with a prefix, a tenant's id and a partition. */
const topicName = z.string().regex(/^[\w.-]{1,128}$/, 'Up to 128 letters, digits and _ . -');
const positive = z.int32().min(1);
const count = orElse(z.int32().min(0), 0);

export const queueSettingsSchema = z.object({
  name: z
    .string()
    .max(MAX_NAME_LENGTH)
    .regex(/^[\w.-]+$/, 'Only letters, digits and _ . -'),
  topic: topicName,
  pollInterval: positive,
  partitions: positive.max(MAX_PARTITIONS),
  consumerPerPartition: flag,
  packProcessingTimeout: positive,
  submitStrategy: z
    .object({ type: z.enum(SUBMIT_STRATEGIES), batchSize: count })
    .refine(({ type, batchSize }) => type !== 'BATCH' || batchSize > 0, 'BATCH needs a batchSize'),
  processingStrategy: z.object({
    type: z.enum(PROCESSING_STRATEGIES),
    retries: count,
    failurePercentage: orElse(z.number().min(0).max(100), 0),
    pauseBetweenRetries: count,
    maxPauseBetweenRetries: count,
  }),
  additionalInfo: document,
});

const { id, createdTime, tenantId } = tenantEntityFields;

export const queueSchema = queueSettingsSchema.extend({ id, createdTime, tenantId });

export type QueueJson = z.input<typeof queueSchema>;

export function queueJson(queue: StoredQueue): QueueJson {
  return apiJson(queueKind, queue);
}
