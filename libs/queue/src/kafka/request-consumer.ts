import { type Log, withTimeout } from '@thornbill/runtime';
import type { KafkaMessage } from 'kafkajs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Consumer } from '../queue.js';
import type { Connector } from './connector.js';
import { type BrokerTopic, groupOf, type TopicAdmin } from './topic-admin.js';

const GROUP_TIMING = {
  // The least that a broker accepts by default. A killed server holds its share for this long.
  sessionTimeout: 6000,
  rebalanceTimeout: 10_000,
  // Heartbeats leave between polls, and are how a member learns of a rebalance.
  heartbeatInterval: 400,
  maxWaitTimeInMs: 500,
};
const REQUEST_TIMEOUT_MS = 15_000;
const LEAVE_TIMEOUT_MS = 2000;
const REJOIN_PAUSE_MS = 500;

/** Shares a request topic's partitions with the other servers, in a consumer group. */
export class RequestConsumer implements Consumer {
  private readonly closed = new AbortController();
  private readonly running: Promise<void>;

  constructor(
    private readonly connector: Connector,
    private readonly admin: TopicAdmin,
    private readonly topic: BrokerTopic,
    private readonly onRecords: (records: readonly KafkaMessage[]) => void,
    private readonly warn: Log,
  ) {
    this.running = this.stayInGroup();
  }

  close(): Promise<void> {
    this.closed.abort();
    return this.running;
  }

  private async stayInGroup(): Promise<void> {
    const { signal } = this.closed;
    while (!signal.aborted) {
      try {
        await this.admin.withTopic(this.topic, () => this.consume());
      } catch (err) {
        this.warn({ err, topic: this.topic.name }, 'Waiting to read requests from Kafka');
        await sleep(REJOIN_PAUSE_MS);
      }
    }
  }

  /** One membership: resolves on close, and rejects when kafkajs gives up. */
  private async consume(): Promise<void> {
    const { signal } = this.closed;
    if (signal.aborted) return;
    const connection = this.connector.open({
      enforceRequestTimeout: true,
      requestTimeout: REQUEST_TIMEOUT_MS,
    });
    const consumer = connection.kafka.consumer({
      ...GROUP_TIMING,
      groupId: groupOf(this.topic.name),
      allowAutoTopicCreation: false,
      // A rebalance during a join counts as a retry.
      retry: { retries: 3, initialRetryTime: 50, restartOnFailure: () => Promise.resolve(false) },
    });
    const join = async (): Promise<void> => {
      await consumer.connect();
      // A new group must not miss what was asked while it formed. Servers skip what has expired.
      await consumer.subscribe({ topic: this.topic.name, fromBeginning: true });
      await consumer.run({
        eachBatch: ({ batch }) => {
          this.onRecords(batch.messages);
          return Promise.resolve();
        },
      });
    };
    const joined = join();
    const ended = new AbortController();
    try {
      await new Promise((resolve, reject) => {
        signal.addEventListener('abort', resolve, { signal: ended.signal });
        consumer.on(consumer.events.CRASH, ({ payload }) => reject(payload.error));
        joined.catch(reject);
      });
    } finally {
      ended.abort();
      // Leaving spares the others the wait for our session to end.
      const left = joined.then(() => consumer.disconnect());
      await withTimeout(left, LEAVE_TIMEOUT_MS, 'Leaving').catch(() => undefined);
      connection.destroy();
    }
  }
}
