import { Injectable } from '@nestjs/common';
import { Discovery, PartitionService } from '@thornbill/discovery';
import type { QueueRoute, RuleMessage, Uuid } from '@thornbill/model';
import { Queue, Topics } from '@thornbill/queue';
import { type Done, Self } from '@thornbill/runtime';

/** Sends messages that are already in the engine back to a queue. It never waits for room, or chains could deadlock. */
@Injectable()
export class Requeue {
  private owners = new WeakMap<QueueRoute, (string | undefined)[]>();

  constructor(
    private readonly queue: Queue,
    private readonly topics: Topics,
    private readonly partitions: PartitionService,
    private readonly self: Self,
    discovery: Discovery,
  ) {
    discovery.changed.on(() => (this.owners = new WeakMap()));
  }

  /** To the partition of `entityId`. */
  send(route: QueueRoute, entityId: Uuid, message: RuleMessage, done: Done): void {
    this.queue.send(this.topics.ruleEngine(route, entityId), message, done);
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
