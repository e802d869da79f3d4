import { toError } from '@thornbill/model';
import { type Done, type Gathering, GroupCommit } from '@thornbill/runtime';
import type { PartitionerArgs, Producer } from 'kafkajs';
import { randomInt } from 'node:crypto';
import { prefixedSize } from '../length-prefixed.js';
import type { Connector } from './connector.js';
import { isTooLarge } from './errors.js';
import { Link } from './link.js';
import { pack } from './packs.js';
import type { BrokerTopic, TopicAdmin } from './topic-admin.js';

const MAX_BATCH_BYTES = 512 * 1024;
const ALL_REPLICAS = -1;

/** A write costs as much as a hundred messages. */
const GATHERING: Gathering = { fromItems: 1, enoughItems: 512, quietMs: 5, longestMs: 50 };

export interface DeliveryPolicy {
  readonly requestTimeoutMs: number;
  /** Runs a write, as often as it is worth trying for messages that were sent at `sentAt`. */
  persist<Result>(write: () => Promise<Result>, sentAt: number): Promise<Result>;
  /** Whether CPU matters more than a few milliseconds. */
  readonly gathers: boolean;
  onBatch?(size: number): void;
}

interface Send {
  readonly topic: BrokerTopic;
  readonly bytes: Uint8Array;
  readonly done: Done;
  readonly sentAt: number;
}

/** What one batch holds for one topic. */
interface Share {
  readonly topic: BrokerTopic;
  readonly sends: Send[];
}

/** `deliver` tells each sender itself, so a failed write can only be a bug, and must not pass unseen. */
const rethrow: Done = (error) => {
  if (error !== undefined) throw error;
};

const outcomeOf = (write: Promise<void>): Promise<Error | undefined> =>
  write.then(() => undefined, toError);

/** One batch in flight, so that a retry can repeat messages but never reorder them. */
export class BatchProducer {
  private readonly link: Link<Producer>;
  private readonly sends: GroupCommit<Send>;
  private requestTurn = randomInt(1000);

  constructor(
    connector: Connector,
    private readonly admin: TopicAdmin,
    private readonly policy: DeliveryPolicy,
  ) {
    const options = {
      allowAutoTopicCreation: false,
      // Among the partitions that there are: kafkajs drops a message for any other without a word.
      createPartitioner:
        () =>
        ({ message, partitionMetadata }: PartitionerArgs) =>
          message.partition ?? this.requestTurn++ % partitionMetadata.length,
    };
    this.link = new Link(connector, (kafka) => kafka.producer(options), policy.requestTimeoutMs);
    this.sends = new GroupCommit({
      maxWeight: MAX_BATCH_BYTES,
      weigh: ({ bytes }) => prefixedSize(bytes),
      gathering: policy.gathers ? GATHERING : undefined,
      write: (batch) => this.write(batch),
    });
  }

  send(topic: BrokerTopic, bytes: Uint8Array, done: Done): void {
    this.sends.add({ topic, bytes, done, sentAt: performance.now() }, rethrow);
  }

  async close(): Promise<void> {
    await this.sends.idle();
    this.link.close();
  }

  private async write(batch: Send[]): Promise<void> {
    this.policy.onBatch?.(batch.length);
    const shares = new Map<string, Share>();
    for (const send of batch) {
      const share = shares.get(send.topic.name);
      if (share === undefined) shares.set(send.topic.name, { topic: send.topic, sends: [send] });
      else share.sends.push(send);
    }
    await this.deliver([...shares.values()], batch.at(-1)?.sentAt ?? 0);
  }

  /** After a failure each topic goes alone, or one that keeps failing would repeat the others. */
  private async deliver(shares: readonly Share[], sentAt: number): Promise<void> {
    const together = (): Promise<Error | undefined> => outcomeOf(this.produce(shares));
    const failure = await this.policy.persist(together, sentAt).catch(toError);
    for (const share of shares) {
      if (failure) await this.deliverAlone(share, sentAt);
      else for (const { done } of share.sends) done();
    }
  }

  /** A topic may take less than a full batch. Only a message that is too large by itself fails. */
  private async deliverAlone({ topic, sends }: Share, sentAt: number): Promise<void> {
    const write = (): Promise<void> =>
      this.admin.withTopic(topic, () => this.produce([{ topic, sends }]));
    const error = await outcomeOf(this.policy.persist(write, sentAt));
    if (sends.length > 1 && isTooLarge(error)) {
      const half = sends.length >> 1;
      await this.deliverAlone({ topic, sends: sends.slice(0, half) }, sentAt);
      return this.deliverAlone({ topic, sends: sends.slice(half) }, sentAt);
    }
    for (const { done } of sends) done(error);
  }

  private async produce(shares: readonly Share[]): Promise<void> {
    const topicMessages = shares.map(({ topic, sends }) => ({
      topic: topic.name,
      messages: pack(
        sends.map(({ bytes }) => bytes),
        topic.kind === 'requests' ? undefined : 0,
      ),
    }));
    await this.link.use((producer) => producer.sendBatch({ acks: ALL_REPLICAS, topicMessages }));
  }
}
