import {
  apiJson,
  type CarriedResource,
  type Resource,
  RESOURCE_SUBTYPES,
  RESOURCE_TYPES,
  resourceKind,
} from '@thornbill/entities';
import { z } from 'zod';
import {
  document,
  flag,
  idAndName,
  nullable,
  orElse,
  queryFlag,
  readOnly,
  reference,
  requiredReference,
  text,
} from '../rest/schemas.js';

const MAX_DESCRIPTOR_LENGTH = 4096;

export const resourceType = z.enum(RESOURCE_TYPES);
export const resourceSubType = z.enum(RESOURCE_SUBTYPES);
export const owner = z.enum(['tenant', 'system']);
export const deletionQuery = z.object({
  force: queryFlag.default(false).describe('Deletes it even if it is in use.'),
});

export const descriptor = document.refine(
  (given) => JSON.stringify(given).length <= MAX_DESCRIPTOR_LENGTH,
  `This may have at most ${MAX_DESCRIPTOR_LENGTH} characters`,
);

// Node's decoder would skip what is not base64, and give a damaged file.
const base64 = z
  .string()
  .refine((data) => !/[^\w+/=\s-]/.test(data), 'Expected base64')
  .transform((data) => Buffer.from(data, 'base64'));

export const resourceSchema = z
  .object({
    id: reference,
    createdTime: readOnly(z.number()),
    tenantId: readOnly(requiredReference),
    title: text,
    name: readOnly(z.string()),
    resourceType,
    resourceSubType: nullable(resourceSubType),
    resourceKey: text,
    fileName: text,
    descriptor,
    data: nullable(base64).describe('Only `GET /api/resource/{id}` answers with it.'),
    etag: readOnly(z.string()),
    public: readOnly(z.boolean()),
    publicResourceKey: readOnly(z.string()),
    link: readOnly(z.string()),
    publicLink: readOnly(z.string()),
  })
  .transform((body) => {
    const { id, title, resourceType, resourceSubType, resourceKey, fileName, descriptor } = body;
    const draft = { id, title, resourceType, resourceSubType, resourceKey, fileName, descriptor };
    return { draft, bytes: body.data ?? undefined };
  });

export type ResourceJson = z.input<typeof resourceSchema>;

export function resourceJson(resource: Resource): ResourceJson {
  return apiJson(resourceKind, resource);
}

/** A resource with its file, alone or inside a dashboard. */
export const exportSchema = z
  .object({
    link: text,
    title: text,
    type: orElse(resourceType, 'IMAGE'),
    subType: nullable(resourceSubType),
    resourceKey: text,
    fileName: text,
    publicResourceKey: text,
    public: flag,
    mediaType: text,
    data: base64,
  })
  .transform((body): CarriedResource => ({
    link: body.link,
    title: body.title || null,
    resourceType: body.type,
    resourceSubType: body.subType,
    resourceKey: body.resourceKey,
    fileName: body.fileName,
    publicResourceKey: body.publicResourceKey,
    isPublic: body.public,
    descriptor: body.mediaType ? { mediaType: body.mediaType.slice(0, 255) } : null,
    bytes: body.data,
  }));

export type ExportJson = z.input<typeof exportSchema>;

export const deletionSchema = z.object({
  success: z.boolean(),
  references: z
    .record(z.string(), z.array(idAndName))
    .nullable()
    .describe('With status 400: what uses it, by entity type.'),
});

export type DeletionJson = z.input<typeof deletionSchema>;
