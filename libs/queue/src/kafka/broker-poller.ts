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

export interface Follower {
  readonly topic: string;
  readonly signal: AbortSignal;
  /** Of the topic that its offsets belong to. */
  topicId(): TopicId;
  /** The Kafka offset to fetch next. */
  next(): number;
  /** Its topic is not fetched again until this resolves. */
  take(fetched: Fetched): Promise<void>;
}

interface Seat {
  readonly follower: Follower;
  readonly leave: (error?: Error) => void;
  busySince?: number | undefined;
  idCheckedAt: number;
}

/** One long poll for all the topics that a broker leads, so that its cost is paid once. */
export class BrokerPoller {
  private readonly link: Link<Cluster>;
  private readonly seats = new Set<Seat>();
  private isPolling = false;

  constructor(
    connector: Connector,
    private readonly nodeId: string,
  ) {
    this.link = new Link(connector, clusterOf);
  }

  /** Resolves when the follower's signal aborts. Rejects if a poll fails, whichever topic caused it. */
  follow(follower: Follower): Promise<void> {
    if (follower.signal.aborted) return Promise.resolve();
    return new Promise((resolve, reject) => {
      const onAbort = (): void => seat.leave();
      const seat: Seat = {
        follower,
        idCheckedAt: performance.now(),
        leave: (error) => {
          this.seats.delete(seat);
          follower.signal.removeEventListener('abort', onAbort);
          if (error === undefined) resolve();
          else reject(error);
        },
      };
      follower.signal.addEventListener('abort', onAbort);
      this.seats.add(seat);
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
      const ready = [...this.seats].filter(({ busySince }) => busySince === undefined);
      if (ready.length === 0) break;
      await this.poll(ready).catch((error: unknown) => {
        for (const seat of ready) seat.leave(toError(error));
      });
    }
    this.isPolling = false;
  }

  private async poll(ready: readonly Seat[]): Promise<void> {
    const seats = new Map(ready.map((seat) => [seat.follower.topic, seat]));
    const offsets = new Map(Array.from(seats, ([topic, seat]) => [topic, seat.follower.next()]));
    const answers = await this.link.use(async (cluster) => {
      if (cluster.getNodeIds().length === 0)
        await cluster.addMultipleTargetTopics([...offsets.keys()]);
      const broker = await cluster.findBroker({ nodeId: this.nodeId });
      const fetched = await fetchRecords(broker, offsets, this.pollMs());
      await this.checkIds(broker, ready);
      return fetched;
    });
    for (const [topic, fetched] of answers) {
      const seat = seats.get(topic);
      if (seat !== undefined && this.seats.has(seat)) this.deliver(seat, fetched);
    }
  }

  private async checkIds(broker: Broker, seats: readonly Seat[]): Promise<void> {
    const now = performance.now();
    if (seats.every(({ idCheckedAt }) => now - idCheckedAt < ID_CHECK_MS)) return;
    const ids = await fetchTopicIds(
      broker,
      seats.map(({ follower }) => follower.topic),
    );
    for (const seat of seats) {
      const { follower } = seat;
      seat.idCheckedAt = now;
      if (ids.get(follower.topic) !== follower.topicId())
        seat.leave(new Error('The topic was made anew'));
    }
  }

  /** A poll cannot be interrupted, so it is short while a follower may be about to want more. */
  private pollMs(): number {
    const now = performance.now();
    const waits = Array.from(this.seats, ({ busySince = -Infinity }) => now - busySince);
    return Math.ceil(Math.max(SHORTEST_POLL_MS, Math.min(LONGEST_POLL_MS, ...waits)));
  }

  private deliver(seat: Seat, fetched: Fetched): void {
    const busySince = (seat.busySince = performance.now());
    seat.follower.take(fetched).then(
      () => {
        if (performance.now() - busySince > LONG_ABSENCE_MS) seat.idCheckedAt = -Infinity;
        seat.busySince = undefined;
        void this.pollWhileWanted();
      },
      (error: unknown) => seat.leave(toError(error)),
    );
  }
}
