import { toError } from '@thornbill/model';
import {
  type Done,
  type Log,
  type Logger,
  type Metrics,
  type Outages,
  retry,
  type Self,
  type Settings,
  StartupError,
  throttledWarning,
  TimeoutError,
} from '@thornbill/runtime';
import {
  backlogBoundOf,
  encodeMessage,
  type PartitionOffsets,
  type PartitionReader,
  Queue,
  type QueueRecord,
  type RecordSink,
  type Consumer,
  type Topic,
} from '../queue.js';
import { Backlogs } from './backlogs.js';
import { BatchProducer } from './batch-producer.js';
import { Connector } from './connector.js';
import { Cursor, type TopicPosition } from './cursor.js';
import { isOutage, isRefusal, settingsBehind } from './errors.js';
import { LogReader } from './log-reader.js';
import { decodeRecords, PACK_SIZE } from './packs.js';
import { PartitionLogs } from './partition-logs.js';
import { RequestConsumer } from './request-consumer.js';
import { TopicAdmin } from './topic-admin.js';

export interface KafkaQueueRuntime {
  readonly settings: Settings;
  readonly self: Self;
  readonly logger: Logger;
  readonly metrics: Metrics;
  readonly outages: Outages;
}

const DURABLE_REQUEST_TIMEOUT_MS = 15_000;
/** A service event, request or response that Kafka has not taken by then fails. */
const TRANSIENT_TIMEOUT_MS = 5000;
const LATE_COMMIT_MS = 2000;

/** The cluster's queue. Everything below this class uses the topics' full names, with the prefix. */
export class KafkaQueue extends Queue {
  private readonly prefix: string;
  private readonly warn: Log;
  private readonly connector: Connector;
  private readonly admin: TopicAdmin;
  private readonly logs: PartitionLogs;
  private readonly reader: LogReader;
  private readonly backlogs: Backlogs;
  /** Two producers, so that trouble with an inbox never holds a partition up. */
  private readonly durable: BatchProducer;
  private readonly transient: BatchProducer;
  private readonly subscriptions = new Set<Consumer>();
  private readonly untrimmed = new Map<string, TopicPosition>();
  private isClosed = false;

  constructor(private readonly runtime: KafkaQueueRuntime) {
    super();
    const { settings, self, logger, metrics, outages } = runtime;
    this.prefix = settings.TB_QUEUE_PREFIX === undefined ? '' : `${settings.TB_QUEUE_PREFIX}.`;
    this.warn = throttledWarning(logger);
    this.connector = new Connector(settings, self.serviceId);
    this.admin = new TopicAdmin(this.connector, settings);
    this.logs = new PartitionLogs(this.connector);
    this.reader = new LogReader(this.connector, this.logs, this.admin, this.warn);
    this.backlogs = new Backlogs(this.logs, backlogBoundOf(settings), this.warn);
    this.durable = new BatchProducer(this.connector, this.admin, {
      requestTimeoutMs: DURABLE_REQUEST_TIMEOUT_MS,
      gathers: true,
      persist: (write) =>
        outages.waitOut('Kafka', (error) => isOutage(error) && !this.isClosed, write),
      onBatch: (size) => metrics.recordBatch('kafka', size),
    });
    this.transient = new BatchProducer(this.connector, this.admin, {
      requestTimeoutMs: TRANSIENT_TIMEOUT_MS,
      gathers: false,
      persist: (write, sentAt) => tryUntil(sentAt + TRANSIENT_TIMEOUT_MS, write),
    });
  }

  async open(): Promise<void> {
    const replicas = await this.whileStarting(() => this.admin.replicationFactor());
    if ((this.runtime.settings.THORNBILL_KAFKA_MIN_INSYNC_REPLICAS ?? 1) > replicas) {
      throw new StartupError(
        `THORNBILL_KAFKA_MIN_INSYNC_REPLICAS cannot exceed the replication factor, ${replicas}. See TB_QUEUE_KAFKA_REPLICATION_FACTOR.`,
      );
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.subscriptions].map((subscription) => subscription.close()));
    await Promise.all([this.durable.close(), this.transient.close()]);
    this.isClosed = true;
    for (const part of [this.backlogs, this.reader, this.logs, this.admin]) part.close();
  }

  send<Message>(topic: Topic<Message>, message: Message, done: Done): void {
    const bytes = encodeMessage(topic, message);
    const target = this.onBroker(topic);
    if (bytes instanceof Error) {
      done(bytes);
    } else if (topic.kind === 'partition') {
      this.backlogs.noteSend(target.name, bytes.length);
      this.durable.send(target, bytes, done);
    } else {
      this.transient.send(target, bytes, done);
    }
  }

  hasRoom(topicName: string): boolean {
    return this.backlogs.hasRoom(this.prefix + topicName);
  }

  whenRoom(topicName: string): Promise<void> {
    return this.backlogs.whenRoom(this.prefix + topicName);
  }

  read<Message>(topic: Topic<Message>, sink: RecordSink<Message>): Promise<PartitionReader> {
    const source = this.onBroker(topic);
    const cursor = new Cursor();
    let committedAt = -Infinity;
    const commit = async (nextOffset: number): Promise<void> => {
      const position = cursor.positionOf(nextOffset);
      if (position === undefined) return;
      // A reader that was frozen or cut off must not take back the commits of the next owner.
      const mayBeLate = performance.now() - committedAt > LATE_COMMIT_MS;
      if (mayBeLate && (await this.logs.committed(source.name)) > position.offset) return;
      await this.logs.commit(source.name, position);
      committedAt = performance.now();
      this.untrimmed.set(source.name, position);
    };
    return Promise.resolve({ ...this.startReading(source, cursor, sink), commit });
  }

  async listen<Message>(
    topic: Topic<Message>,
    listener: (message: Message) => void,
  ): Promise<Consumer> {
    const source = this.onBroker(topic);
    const hear = (records: readonly QueueRecord<Message>[]): void => {
      for (const record of records) {
        try {
          if (record.undecodable) throw record.undecodable.error;
          listener(record.message);
        } catch (err) {
          this.warn({ err, topic: source.name }, 'A message was skipped');
        }
      }
    };
    if (topic.kind === 'requests') {
      return this.track(
        new RequestConsumer(
          this.connector,
          this.admin,
          source,
          (records) => hear(decodeRecords(source, records)),
          this.warn,
        ),
      );
    }
    const end = await this.whileStarting(() =>
      this.admin.withTopic(source, async () => ({
        topicId: await this.logs.topicId(source.name),
        offset: (await this.logs.edge(source.name, 'end')) * PACK_SIZE,
      })),
    );
    return this.startReading(source, new Cursor(end), (records) => {
      hear(records);
      return Promise.resolve();
    });
  }

  async backlog(topicNames: readonly string[]): Promise<Map<string, number>> {
    const counts = new Map<string, number>();
    for (const name of topicNames)
      counts.set(name, (await this.backlogs.measure(this.prefix + name)).messages);
    return counts;
  }

  async offsets(topicNames: readonly string[]): Promise<Map<string, PartitionOffsets>> {
    const offsets = new Map<string, PartitionOffsets>();
    for (const name of topicNames) offsets.set(name, await this.logs.offsets(this.prefix + name));
    return offsets;
  }

  remove(topicNames: readonly string[]): Promise<void> {
    const names = topicNames.map((name) => this.prefix + name);
    for (const name of names) this.untrimmed.delete(name);
    return this.admin.delete(names);
  }

  async topicNames(): Promise<string[]> {
    return (await this.admin.list())
      .filter((name) => name.startsWith(this.prefix))
      .map((name) => name.slice(this.prefix.length));
  }

  /** Partitions never expire, so what this process has committed is deleted now and then. */
  async trim(): Promise<void> {
    for (const [topic, position] of [...this.untrimmed]) {
      this.untrimmed.delete(topic);
      await this.logs.trim(topic, position);
    }
  }

  private onBroker<Message>(topic: Topic<Message>): Topic<Message> {
    return this.prefix === '' ? topic : { ...topic, name: this.prefix + topic.name };
  }

  private startReading<Message>(
    source: Topic<Message>,
    cursor: Cursor,
    sink: RecordSink<Message>,
  ): Consumer {
    const closed = new AbortController();
    void this.reader.read(source, cursor, sink, closed.signal);
    return this.track({
      close: () => {
        closed.abort();
        return Promise.resolve();
      },
    });
  }

  private track(subscription: Consumer): Consumer {
    this.subscriptions.add(subscription);
    return {
      close: () => {
        this.subscriptions.delete(subscription);
        return subscription.close();
      },
    };
  }

  private async whileStarting<Result>(work: () => Promise<Result>): Promise<Result> {
    const deadline = performance.now() + this.runtime.settings.THORNBILL_KAFKA_START_TIMEOUT_MS;
    try {
      return await retry(work, (err) => {
        if (isRefusal(err) || this.isClosed) return false;
        this.warn({ err }, 'Waiting for Kafka');
        return performance.now() < deadline;
      });
    } catch (cause) {
      const settings = settingsBehind(cause);
      throw new StartupError(`Cannot use Kafka: ${toError(cause).message}. See ${settings}.`, {
        cause,
      });
    }
  }
}

function tryUntil<Result>(deadline: number, write: () => Promise<Result>): Promise<Result> {
  const hasTime = (): boolean => performance.now() < deadline;
  if (!hasTime()) return Promise.reject(new TimeoutError('Kafka is not answering'));
  return retry(write, (error) => isOutage(error) && hasTime());
}
