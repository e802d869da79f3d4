import { toError } from '@thornbill/model';
import type { Broker, Cluster } from 'kafkajs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { clusterOf, type Connector } from './connector.js';
import { type Fetched, fetchRecords } from './fetch-records.js';
import { Link } from './link.js';
import { fetchTopicIds, type TopicId } from './topic-ids.js';

/** The broker answers as soon as a record arrives. A topic that is added waits this long at most. */
const LONGEST_POLL_MS = 500;
const SHORTEST_POLL_MS = 5;
/** A topic can be made anew between two polls. Its id is checked this often, and after a long absence. */
const ID_CHECK_MS = 2000;
const LONG_ABSENCE_MS = 100;

export interface TopicReader {
  readonly topic: string;
  readonly signal: AbortSignal;
  /** Of the topic that its offsets belong to. */
  topicId(): TopicId;
  /** The Kafka offset to fetch next. */
  next(): number;
  /** Its topic is not fetched again until this resolves. */
  take(fetched: Fetched): Promise<void>;
}

interface Registration {
  readonly reader: TopicReader;
  readonly leave: (error?: Error) => void;
  busySince?: number | undefined;
  idCheckedAt: number;
}

/** One long poll for all the topics that a broker leads, so that its cost is paid once. */
export class BrokerPoller {
  private readonly link: Link<Cluster>;
  private readonly registrations = new Set<Registration>();
  private isPolling = false;

  constructor(
    connector: Connector,
    private readonly nodeId: string,
  ) {
    this.link = new Link(connector, clusterOf);
  }

  /** Resolves when the reader's signal aborts. Rejects if a poll fails, whichever topic caused it. */
  follow(reader: TopicReader): Promise<void> {
    if (reader.signal.aborted) return Promise.resolve();
    return new Promise((resolve, reject) => {
      const onAbort = (): void => registration.leave();
      const registration: Registration = {
        reader,
        idCheckedAt: performance.now(),
        leave: (error) => {
          this.registrations.delete(registration);
          reader.signal.removeEventListener('abort', onAbort);
          if (error === undefined) resolve();
          else reject(error);
        },
      };
      reader.signal.addEventListener('abort', onAbort);
      this.registrations.add(registration);
      void this.pollWhileWanted();
    });
  }

  close(): void {
    this.link.close();
  }

  private async pollWhileWanted(): Promise<void> {
    if (this.isPolling) return;
    this.isPolling = true;
    for (;;) {
      // Followers that keep up have taken their records by then.
      await nextTurn();
      const ready = [...this.registrations].filter(({ busySince }) => busySince === undefined);
      if (ready.length === 0) break;
      await this.poll(ready).catch((error: unknown) => {
        for (const registration of ready) registration.leave(toError(error));
      });
    }
    this.isPolling = false;
  }

  private async poll(ready: readonly Registration[]): Promise<void> {
    const registrations = new Map(
      ready.map((registration) => [registration.reader.topic, registration]),
    );
    const offsets = new Map(
      Array.from(registrations, ([topic, registration]) => [topic, registration.reader.next()]),
    );
    const answers = await this.link.use(async (cluster) => {
      if (cluster.getNodeIds().length === 0)
        await cluster.addMultipleTargetTopics([...offsets.keys()]);
      const broker = await cluster.findBroker({ nodeId: this.nodeId });
      const fetched = await fetchRecords(broker, offsets, this.pollMs());
      await this.checkIds(broker, ready);
      return fetched;
    });
    for (const [topic, fetched] of answers) {
      const registration = registrations.get(topic);
      if (registration !== undefined && this.registrations.has(registration))
        this.deliver(registration, fetched);
    }
  }

  private async checkIds(broker: Broker, registrations: readonly Registration[]): Promise<void> {
    const now = performance.now();
    if (registrations.every(({ idCheckedAt }) => now - idCheckedAt < ID_CHECK_MS)) return;
    const ids = await fetchTopicIds(
      broker,
      registrations.map(({ reader }) => reader.topic),
    );
    for (const registration of registrations) {
      const { reader } = registration;
      registration.idCheckedAt = now;
      if (ids.get(reader.topic) !== reader.topicId())
        registration.leave(new Error('The topic was made anew'));
    }
  }

  /** A poll cannot be interrupted, so it is short while a reader may be about to want more. */
  private pollMs(): number {
    const now = performance.now();
    const waits = Array.from(this.registrations, ({ busySince = -Infinity }) => now - busySince);
    return Math.ceil(Math.max(SHORTEST_POLL_MS, Math.min(LONGEST_POLL_MS, ...waits)));
  }

  private deliver(registration: Registration, fetched: Fetched): void {
    const busySince = (registration.busySince = performance.now());
    registration.reader.take(fetched).then(
      () => {
        if (performance.now() - busySince > LONG_ABSENCE_MS) registration.idCheckedAt = -Infinity;
        registration.busySince = undefined;
        void this.pollWhileWanted();
      },
      (error: unknown) => registration.leave(toError(error)),
    );
  }
}
