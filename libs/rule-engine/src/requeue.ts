import { Injectable } from '@nestjs/common';
import { Outbox, type Transaction } from '@thornbill/database';
import { Discovery, PartitionService } from '@thornbill/discovery';
import type { QueueRoute, RuleMessage, Uuid } from '@thornbill/model';
import { Queue, Topics } from '@thornbill/queue';
import { type Done, Self } from '@thornbill/runtime';
import { Backpressure } from './backpressure.js';

/** Sends messages that are already in the engine back to a queue. It never waits for room, or chains could deadlock. */
@Injectable()
export class Requeue {
  private owners = new WeakMap<QueueRoute, (string | undefined)[]>();

  constructor(
    private readonly queue: Queue,
    private readonly outbox: Outbox,
    private readonly backpressure: Backpressure,
    private readonly topics: Topics,
    private readonly partitions: PartitionService,
    private readonly self: Self,
    discovery: Discovery,
  ) {
    discovery.changed.on(() => (this.owners = new WeakMap()));
  }

  /** To the partition of `entityId`. */
  send(route: QueueRoute, entityId: Uuid, message: RuleMessage, done: Done): void {
    const topic = this.topics.ruleEngine(route, entityId);
    this.backpressure.noteSend(topic.name, message.tenantId);
    this.queue.send(topic, message, done);
  }

  /** To its originator's partition, if and only if the transaction commits. */
  sendIn(transaction: Transaction, route: QueueRoute, message: RuleMessage): void {
    this.outbox.send(transaction, this.topics.ruleEngine(route, message.originator.id), message);
  }

  partitionName(route: QueueRoute, entityId: Uuid): string {
    return this.topics.ruleEngine(route, entityId).name;
  }

  owns(tenantId: Uuid, route: QueueRoute, entityId: Uuid): boolean {
    const { topic, partitions } = route;
    // Only an isolated tenant's own topics carry its id.
    const queue = {
      role: 'tb-rule-engine',
      topic,
      partitions,
      tenantId: topic.endsWith(tenantId) ? tenantId : undefined,
    } as const;
    const owners = this.owners.get(route) ?? this.partitions.ownersOf(queue);
    this.owners.set(route, owners);
    return owners[this.partitions.partitionOf(entityId, partitions)] === this.self.serviceId;
  }
}
