import { Injectable } from '@nestjs/common';
import {
  type Codec,
  coreMessageCodec,
  NewerRecordError,
  type ServiceEvent,
  serviceEventCodec,
  ruleMessageCodec,
} from '@thornbill/messages';
import { encodeMessage, ServiceBus, Queue, rawCodec, type Topic } from '@thornbill/queue';
import {
  afterAll,
  GroupCommit,
  Jobs,
  Lifecycle,
  type Log,
  Logger,
  throttledWarning,
  whenDone,
  withTimeout,
} from '@thornbill/runtime';
import { Database, type Transaction } from './database.js';

/** Rows name their codec, so these names are a stored format. */
const CODECS = new Map<string, Codec<unknown>>([
  ['notification', serviceEventCodec],
  ['core', coreMessageCodec],
  ['rule', ruleMessageCodec],
]);
const CODEC_NAMES = new Map([...CODECS].map(([name, codec]) => [codec, name]));

/** How long a row is left to whoever wrote or last took it. */
const LEASE = `now() + interval '3 seconds'`;
const SWEEP_PERIOD_MS = 2000;
const SWEEP_ROWS = 1000;
const SWEEP_BYTES = 4 * 1024 * 1024;
/** A caller waits this long for its change to be on its way, and no longer: it is durable already. */
const PUBLISH_WAIT_MS = 1000;

interface Entry {
  /** Null for a broadcast. */
  readonly topic: string | null;
  readonly codec: Codec<unknown>;
  readonly message: unknown;
}

interface RowRef {
  readonly id: number;
  readonly topic: string | null;
}

interface Row extends RowRef {
  readonly codec: string;
  readonly payload: Buffer;
}

/** Messages that are published, at least once, if and only if their transaction commits. */
@Injectable()
export class Outbox {
  private readonly gathered = new WeakMap<Transaction, Entry[]>();
  private readonly publishing = new WeakMap<Transaction, Promise<void>>();
  private readonly removals = new GroupCommit<readonly RowRef[]>({
    maxWeight: SWEEP_ROWS,
    weigh: (rows) => rows.length,
    write: async (batch) => {
      const ids = batch.flat().map(({ id }) => id);
      await this.database.query('DELETE FROM outbox WHERE id = ANY($1)', [ids]);
    },
  });
  private readonly warn: Log;

  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly bus: ServiceBus,
    jobs: Jobs,
    logger: Logger,
    lifecycle: Lifecycle,
  ) {
    this.warn = throttledWarning(logger);
    lifecycle.add('services', { stop: () => this.removals.idle() });
    jobs.add({
      name: 'outbox',
      periodMs: SWEEP_PERIOD_MS,
      scope: 'process',
      run: (signal) => this.sweep(signal),
    });
  }

  send<Message>(transaction: Transaction, { name, codec }: Topic<Message>, message: Message): void {
    this.entriesOf(transaction).push({ topic: name, codec, message });
  }

  /** To every service. This one has heard it by the time that the transaction resolves. */
  broadcast(transaction: Transaction, event: ServiceEvent): void {
    this.entriesOf(transaction).push({
      topic: null,
      codec: serviceEventCodec,
      message: event,
    });
  }

  /** For a committed transaction. Rejects if its messages were left to the sweep. */
  async whenPublished(transaction: Transaction): Promise<void> {
    await this.publishing.get(transaction);
  }

  /** The ids of the oldest and the newest row that is yet to be published. Without rows, the first is the higher. */
  async span(): Promise<{ firstId: number; lastId: number }> {
    const [ids] = await this.database.query<{ first: number | null; last: number | null }>(
      'SELECT min(id) AS first, max(id) AS last FROM outbox',
    );
    return { firstId: ids?.first ?? Infinity, lastId: ids?.last ?? 0 };
  }

  private entriesOf(transaction: Transaction): Entry[] {
    const known = this.gathered.get(transaction);
    if (known !== undefined) return known;
    const entries: Entry[] = [];
    let rows: RowRef[];
    this.gathered.set(transaction, entries);
    transaction.beforeCommit(async () => {
      rows = await insert(transaction, entries);
    });
    transaction.afterCommit(() => {
      const published = this.publish(rows, entries);
      this.publishing.set(transaction, published);
      return withTimeout(published, PUBLISH_WAIT_MS, 'Publishing').catch(this.warnOfDelay);
    });
    return entries;
  }

  private async publish(rows: readonly RowRef[], entries: readonly Entry[]): Promise<void> {
    const broadcasts = entries
      .filter(({ topic }) => topic === null)
      .map(({ message }) => message as ServiceEvent);
    const sends = entries.flatMap(({ topic: name, codec, message }) =>
      name === null
        ? []
        : whenDone((done) => this.queue.send({ name, kind: 'partition', codec }, message, done)),
    );
    // A broadcast's rows stay until a service that has only just joined is sure to get it too.
    const removeBroadcasts = afterAll(2, (error) =>
      error ? this.warnOfDelay(error) : this.remove(rows.filter(({ topic }) => topic === null)),
    );
    await Promise.all([this.bus.broadcast(broadcasts, removeBroadcasts), ...sends]);
    this.remove(rows.filter(({ topic }) => topic !== null));
    // Not sooner, so that a lone process removes both with one statement.
    removeBroadcasts();
  }

  private remove(rows: readonly RowRef[]): void {
    if (rows.length > 0) this.removals.add(rows, (error) => error && this.warnOfDelay(error));
  }

  /** Publishes what a process that died, or could not reach the others, left behind. */
  private async sweep(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const rows = await this.database.query<Row>(
        `WITH due AS (
           SELECT id, octet_length(payload) AS size FROM outbox WHERE due_at < now() AND codec = ANY($1)
           ORDER BY id LIMIT ${SWEEP_ROWS} FOR UPDATE SKIP LOCKED
         ), summed AS (
           SELECT id, sum(size) OVER (ORDER BY id) - size AS before FROM due
         ), taken AS (
           UPDATE outbox SET due_at = ${LEASE}
           WHERE id IN (SELECT id FROM summed WHERE before < ${SWEEP_BYTES}) RETURNING *
         ) SELECT * FROM taken ORDER BY id`,
        [[...CODECS.keys()]],
      );
      if (rows.length === 0) return;
      const taken: RowRef[] = [];
      const entries: Entry[] = [];
      for (const { id, codec: name, topic, payload } of rows) {
        const codec = CODECS.get(name) as Codec<unknown>;
        try {
          entries.push({ topic, codec, message: codec.decode(payload) });
        } catch (err) {
          this.warn({ err, topic }, 'A row of the outbox cannot be read');
          if (err instanceof NewerRecordError) continue;
          // The partition's reader makes a dead letter of it.
          if (topic !== null) entries.push({ topic, codec: rawCodec, message: payload });
        }
        taken.push({ id, topic });
      }
      if (taken.length === 0) return;
      await this.publish(taken, entries);
    }
  }

  private readonly warnOfDelay = (err: unknown): void => {
    this.warn({ err }, 'A change stays in the outbox until it can be published');
  };
}

async function insert(transaction: Transaction, entries: readonly Entry[]): Promise<RowRef[]> {
  const payloads = entries.map(({ codec, message }) => {
    const bytes = encodeMessage({ codec }, message);
    if (bytes instanceof Error) throw bytes;
    return bytes;
  });
  return transaction.query<RowRef>(
    `INSERT INTO outbox (due_at, codec, topic, payload)
     SELECT ${LEASE}, * FROM unnest($1::text[], $2::text[], $3::bytea[]) RETURNING id, topic`,
    [
      entries.map(({ codec }) => CODEC_NAMES.get(codec)),
      entries.map(({ topic }) => topic),
      payloads,
    ],
  );
}
