import {
  type Codec,
  type CoreMessage,
  coreMessageCodec,
  type ServiceEvent,
  serviceEventCodec,
  type Request,
  requestCodec,
  type Response,
  responseCodec,
  type UsageReport,
  usageReportCodec,
  ruleMessageCodec,
} from '@thornbill/messages';
import { Injectable } from '@nestjs/common';
import { PartitionService } from '@thornbill/discovery';
import type {
  PartitionedQueue,
  QueueRoute,
  RuleMessage,
  ServiceInfo,
  Uuid,
} from '@thornbill/model';
import { Settings } from '@thornbill/runtime';
import type { Topic } from './queue.js';

export function partitionName(topic: string, partition: number): string {
  return `${topic}.${partition}`;
}

export function partitionNames({
  topic,
  partitions,
}: Pick<PartitionedQueue, 'topic' | 'partitions'>): string[] {
  return Array.from({ length: partitions }, (_, partition) => partitionName(topic, partition));
}

/** A process has one inbox, named after its first role. */
export function serviceEventsTopic({ roles, serviceId }: ServiceInfo): Topic<ServiceEvent> {
  const role = (roles[0] ?? '').replaceAll('-', '_');
  return { name: `${role}.notifications.${serviceId}`, kind: 'inbox', codec: serviceEventCodec };
}

export const TRANSPORT_API = 'tb_transport.api';

export function requestsTopic(api: string): Topic<Request> {
  return { name: `${api}.requests`, kind: 'requests', codec: requestCodec };
}

export function responsesTopic(api: string, serviceId: string): Topic<Response> {
  return { name: `${api}.responses.${serviceId}`, kind: 'inbox', codec: responseCodec };
}

/** The partition that holds an entity's messages. */
@Injectable()
export class Topics {
  readonly coreQueue: PartitionedQueue;
  readonly usageQueue: PartitionedQueue;

  constructor(
    { TB_QUEUE_CORE_PARTITIONS: partitions }: Settings,
    private readonly partitionService: PartitionService,
  ) {
    this.coreQueue = { role: 'tb-core', topic: 'tb_core', partitions };
    // A few reports a minute need no more, and every idle consumer has a cost.
    this.usageQueue = { role: 'tb-core', topic: 'tb_usage_stats', partitions: 1 };
  }

  core(entityId: Uuid): Topic<CoreMessage> {
    return this.partitionFor(this.coreQueue, entityId, coreMessageCodec);
  }

  usage(tenantId: Uuid): Topic<UsageReport> {
    return this.partitionFor(this.usageQueue, tenantId, usageReportCodec);
  }

  ruleEngine(route: QueueRoute, originatorId: Uuid): Topic<RuleMessage> {
    return this.partitionFor(route, originatorId, ruleMessageCodec);
  }

  private partitionFor<Message>(
    { topic, partitions }: Pick<PartitionedQueue, 'topic' | 'partitions'>,
    entityId: Uuid,
    codec: Codec<Message>,
  ): Topic<Message> {
    const name = partitionName(topic, this.partitionService.partitionOf(entityId, partitions));
    return { name, kind: 'partition', codec };
  }
}
