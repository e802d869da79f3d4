import { type Log, retry } from '@thornbill/runtime';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RecordSink, Topic } from '../queue.js';
import { BrokerPoller, type TopicReader } from './broker-poller.js';
import type { Connector } from './connector.js';
import type { Cursor } from './cursor.js';
import { isKafkaError } from './errors.js';
import { decodeRecords, PACK_SIZE, recordOffsetOf } from './packs.js';
import type { PartitionLogs } from './partition-logs.js';
import type { TopicAdmin } from './topic-admin.js';

const RESUME_PAUSE_MS = 200;

/** Feeds sinks from topics of one partition, through any outage. */
export class LogReader {
  private readonly pollers = new Map<string, BrokerPoller>();

  constructor(
    private readonly connector: Connector,
    private readonly logs: PartitionLogs,
    private readonly admin: TopicAdmin,
    private readonly warn: Log,
  ) {}

  /** Reads from the cursor until the signal aborts. Never rejects. */
  async read<Message>(
    topic: Topic<Message>,
    cursor: Cursor,
    sink: RecordSink<Message>,
    signal: AbortSignal,
  ): Promise<void> {
    const isOpen = (): boolean => !signal.aborted;
    const reader: TopicReader = {
      topic: topic.name,
      signal,
      topicId: () => cursor.topicId,
      next: () => recordOffsetOf(cursor.next ?? 0),
      take: async ({ records, next }) => {
        const decoded = decodeRecords(topic, records, cursor.next, cursor.shift);
        if (isOpen() && decoded.length > 0) await sink(decoded);
        cursor.next = next * PACK_SIZE;
      },
    };
    // Alone at first, so that a topic with a fault of its own stays out of the shared poll.
    const catchUp = async (): Promise<string> => {
      const topicId = await this.logs.topicId(topic.name);
      if (topicId !== cursor.topicId) {
        if (cursor.next !== undefined && topic.kind === 'partition')
          this.warn({ topic: topic.name }, 'A topic was made anew, and is read from its start');
        cursor.restart(topicId);
      }
      cursor.next ??= await this.logs.committed(topic.name);
      const { leader, fetched } = await this.logs
        .peek(topic.name, reader.next())
        .catch(async (error: unknown) => {
          if (!isKafkaError(error, 'OFFSET_OUT_OF_RANGE')) throw error;
          // What came before was settled and trimmed, or the log has become shorter.
          const start = (await this.logs.edge(topic.name, 'start')) * PACK_SIZE;
          if (start < (cursor.next ?? 0)) cursor.restart(topicId);
          cursor.next = start;
          return this.logs.peek(topic.name, reader.next());
        });
      if (fetched !== undefined) await reader.take(fetched);
      return leader;
    };
    const mayRetry = (err: unknown): boolean => {
      if (isOpen()) this.warn({ err, topic: topic.name }, 'Waiting to read from Kafka');
      return isOpen();
    };
    while (isOpen()) {
      try {
        const leader = await retry(() => {
          signal.throwIfAborted();
          return this.admin.withTopic(topic, catchUp);
        }, mayRetry);
        if (isOpen()) await this.pollerOf(leader).follow(reader);
      } catch (error) {
        if (mayRetry(error)) await sleep(RESUME_PAUSE_MS);
      }
    }
  }

  close(): void {
    for (const poller of this.pollers.values()) poller.close();
  }

  private pollerOf(nodeId: string): BrokerPoller {
    const poller = this.pollers.get(nodeId) ?? new BrokerPoller(this.connector, nodeId);
    this.pollers.set(nodeId, poller);
    return poller;
  }
}
