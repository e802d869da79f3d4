import { Injectable } from '@nestjs/common';
import { PartitionService } from '@thornbill/discovery';
import type { Codec } from '@thornbill/messages';
import type { PartitionedQueue } from '@thornbill/model';
import {
  Lifecycle,
  type Log,
  Logger,
  Metrics,
  throttledWarning,
  withTimeout,
} from '@thornbill/runtime';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, type Topic } from '../queue.js';
import { partitionName, partitionNames } from '../topics.js';
import { PartitionConsumer, type PartitionHandler } from './partition-consumer.js';

/** A partition that this process has just come to own. */
export interface OwnedPartition {
  readonly name: string;
  readonly index: number;
  /** Drops the handler and, if the partition is still ours, starts again from the last commit. */
  readonly restart: () => void;
}

export type OpenHandler<Message> = (
  partition: OwnedPartition,
) => Promise<PartitionHandler<Message>>;

interface Claim {
  readonly queueTopic: string;
  /** What should run: nothing, or a consumer made by this function. */
  wanted: (() => Promise<{ stop(): Promise<void> }>) | undefined;
  running?: { readonly madeBy: unknown; stop(): Promise<void> } | undefined;
  reconciling?: Promise<void> | undefined;
}

const RETRY_PAUSE_MS = 500;
const LAG_TIMEOUT_MS = 2000;

/** Keeps one consumer running for each partition that this process owns. */
@Injectable()
export class OwnedPartitions {
  private readonly claims = new Map<string, Claim>();
  private readonly followed = new Map<string, () => void>();
  private readonly warn: Log;
  private stopped = false;

  constructor(
    private readonly queue: Queue,
    private readonly partitions: PartitionService,
    private readonly logger: Logger,
    lifecycle: Lifecycle,
    metrics: Metrics,
  ) {
    this.warn = throttledWarning(logger);
    lifecycle.add('consumers', { stop: () => this.stopAll() });
    metrics.gauge('owned_partitions', 'Partitions that this process consumes.', ['queue'], () =>
      [...this.followed.keys()].map(
        (queue) => [{ queue }, this.runningNames(queue).length] as const,
      ),
    );
    metrics.gauge('consumer_lag', 'Uncommitted messages in each owned partition.', ['topic'], () =>
      this.lag(),
    );
  }

  /** Following a topic again replaces its definition. Call it in the `consumers` phase or later. */
  follow<Message>(
    queue: PartitionedQueue,
    codec: Codec<Message>,
    open: OpenHandler<Message>,
  ): void {
    if (this.stopped) return;
    this.unfollow(queue.topic);
    const unwatch = this.partitions.watch(queue, (owned) => {
      this.logger.debug({ queue: queue.topic, partitions: [...owned] }, 'Owned partitions changed');
      for (let index = 0; index < queue.partitions; index++) {
        const name = partitionName(queue.topic, index);
        const claim = this.claims.get(name) ?? { queueTopic: queue.topic, wanted: undefined };
        if (owned.has(index) === (claim.wanted !== undefined)) continue;
        const topic: Topic<Message> = { name, kind: 'partition', codec };
        this.want(
          name,
          claim,
          owned.has(index) ? this.starter(topic, index, claim, open) : undefined,
        );
      }
    });
    this.followed.set(queue.topic, () => {
      unwatch();
      for (const name of partitionNames(queue)) {
        const claim = this.claims.get(name);
        if (claim !== undefined) this.want(name, claim, undefined);
      }
    });
  }

  unfollow(queueTopic: string): void {
    this.followed.get(queueTopic)?.();
    this.followed.delete(queueTopic);
  }

  private starter<Message>(
    topic: Topic<Message>,
    index: number,
    claim: Claim,
    open: OpenHandler<Message>,
  ): Claim['wanted'] {
    const start = async (): Promise<PartitionConsumer<Message>> => {
      const restart = (): void => {
        if (claim.wanted === start)
          this.want(topic.name, claim, this.starter(topic, index, claim, open));
      };
      const handler = await open({ name: topic.name, index, restart });
      const consumer = new PartitionConsumer(topic, handler, this.logger);
      await consumer.start(this.queue).catch((error: unknown) => {
        handler.close?.();
        throw error;
      });
      return consumer;
    };
    return start;
  }

  private want(name: string, claim: Claim, wanted: Claim['wanted']): void {
    claim.wanted = wanted;
    this.claims.set(name, claim);
    claim.reconciling ??= this.reconcile(name, claim);
  }

  /** One loop per partition, so that its old consumer has stopped before its next one starts. */
  private async reconcile(name: string, claim: Claim): Promise<void> {
    await Promise.resolve();
    while (claim.running?.madeBy !== claim.wanted) {
      const { running, wanted } = claim;
      try {
        claim.running = undefined;
        if (running !== undefined) {
          await running.stop();
        } else if (wanted !== undefined) {
          const consumer = await wanted();
          claim.running = { madeBy: wanted, stop: () => consumer.stop() };
        }
      } catch (err) {
        this.warn({ err, topic: name }, 'A consumer failed to start or stop');
        await sleep(RETRY_PAUSE_MS);
      }
    }
    claim.reconciling = undefined;
    if (claim.wanted === undefined) this.claims.delete(name);
  }

  private async stopAll(): Promise<void> {
    this.stopped = true;
    for (const topic of this.followed.keys()) this.unfollow(topic);
    await Promise.all([...this.claims.values()].flatMap((claim) => claim.reconciling ?? []));
  }

  private runningNames(queueTopic?: string): string[] {
    return [...this.claims]
      .filter(([, claim]) => claim.running && (queueTopic ?? claim.queueTopic) === claim.queueTopic)
      .map(([name]) => name);
  }

  /** Without the broker there is no lag to report, and the other metrics matter all the more. */
  private async lag(): Promise<[{ topic: string }, number][]> {
    const backlog = await withTimeout(
      this.queue.backlog(this.runningNames()),
      LAG_TIMEOUT_MS,
      'Reading lag',
    ).catch(() => new Map<string, number>());
    return [...backlog].map(([topic, count]) => [{ topic }, count]);
  }
}
