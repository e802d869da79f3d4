import { Injectable } from '@nestjs/common';
import { checkFence, Database, type Fence, type Sql } from '@thornbill/database';
import { NewerRecordError, ruleMessageCodec } from '@thornbill/messages';
import type { Uuid } from '@thornbill/model';
import { renewReplayRecords } from '../replay-retention.js';
import { type HeldMessage, isTimerLane } from './held-message.js';

export interface Backlog {
  count: number;
  bytes: number;
}

export interface StoredLane extends Backlog {
  readonly lane: string;
}

export interface LaneRequest {
  readonly lane: string;
  readonly limit: number;
}

export interface LaneContents {
  /** All are due. */
  readonly messages: HeldMessage[];
  /** When the message after them is due, if the read came as far. */
  nextAt: number | undefined;
}

/** The most by which the clocks of a cluster differ. A time further ahead comes from a clock that was wrong. */
export const MAX_CLOCK_SKEW_MS = 60_000;

/** Of one read, which still gives one message of any size. */
const READ_BYTES = 4 * 1024 * 1024;

const NEWER_RECORD_PAUSE_MS = 60_000;

/** Timers are ordered by their times, so the index spares a read those that lie ahead. */
const lastPositionOf = (lane: string, now: number): number =>
  isTimerLane(lane) ? now * 1000 + 999 : Number.MAX_SAFE_INTEGER;

// The lanes take turns at the bytes. A row without its record only tells when to read again.
const READ = `
  SELECT lane, id, position, due_at AS "dueAt", attempts,
    CASE WHEN is_due AND sum(bytes) OVER (ORDER BY place, lane) - bytes < ${READ_BYTES} THEN record END AS record
  FROM unnest($2::text[], $3::int[], $4::bigint[]) AS wanted (lane, size, last), LATERAL (
    SELECT *, row_number() OVER (ORDER BY position, received_us) AS place,
      CASE WHEN is_due THEN length(record) ELSE 0 END AS bytes
    FROM (
      (SELECT id, position, received_us, due_at, attempts, record, due_at <= $5 AS is_due FROM held_message
       WHERE topic = $1 AND lane = wanted.lane AND position <= last AND id NOT IN (SELECT unnest($6::uuid[]))
       ORDER BY position, received_us LIMIT size)
      UNION ALL
      (SELECT id, position, received_us, due_at, attempts, NULL, false FROM held_message
       WHERE topic = $1 AND lane = wanted.lane AND position > last ORDER BY position LIMIT 1)
    ) AS next
  ) AS held ORDER BY place`;

// What was held while the clock ran ahead starts its wait anew, rather than wait for the clock to catch up.
const RESCHEDULE = `
  UPDATE held_message SET held_at = $2, due_at = due_at - held_at + $2,
    position = CASE WHEN lane = ANY($3) THEN (due_at - held_at + $2) * 1000 ELSE position END
  WHERE topic = $1 AND held_at > $2::bigint + ${MAX_CLOCK_SKEW_MS} AND due_at > 0`;

// A corrupt record goes back to its partition, whose reader makes a dead letter of it.
const REQUEUE = `
  WITH corrupt AS (DELETE FROM held_message WHERE id = $1 RETURNING topic, record)
  INSERT INTO outbox (due_at, codec, topic, payload) SELECT now(), 'rule', topic, record FROM corrupt`;

/** Only a partition's owner, named by a fence, touches its held messages. */
@Injectable()
export class HeldMessageTable {
  constructor(private readonly database: Database) {}

  /** For a partition's new owner. */
  async open({ name }: Fence): Promise<StoredLane[]> {
    const lanes = await this.database.query<StoredLane>(
      `SELECT lane, count(*), sum(length(record)) AS bytes FROM held_message WHERE topic = $1 GROUP BY lane`,
      [name],
    );
    const timerLanes = lanes.map(({ lane }) => lane).filter(isTimerLane);
    if (lanes.length > 0) await this.database.query(RESCHEDULE, [name, Date.now(), timerLanes]);
    return lanes;
  }

  async anyIn(topics: readonly string[]): Promise<boolean> {
    const statement = 'SELECT FROM held_message WHERE topic = ANY($1) LIMIT 1';
    return (await this.database.query(statement, [topics])).length > 0;
  }

  async oldestReceiveTime(): Promise<number | undefined> {
    const statement = 'SELECT min(received_us) FROM held_message';
    return (await this.database.query<{ min: number | null }>(statement))[0]?.min ?? undefined;
  }

  /** All or nothing: adds, and then removes. Waits out an outage. */
  change(
    fence: Fence,
    added: readonly HeldMessage[],
    removed: readonly HeldMessage[],
  ): Promise<void> {
    return this.database.retryDuringOutage(() =>
      this.database.transaction(async (transaction) => {
        await checkFence(transaction, fence);
        await insertHeld(
          transaction,
          added.map((held) => [fence, held]),
        );
        if (removed.length === 0) return;
        await transaction.query('DELETE FROM held_message WHERE id = ANY($1)', [
          removed.map(({ id }) => id),
        ]);
        await renewReplayRecords(
          transaction,
          removed.map(({ message }) => message.receivedUs),
        );
      }),
    );
  }

  /** The first messages of each lane but those `taken`. A lane with nothing else is left out. Waits out an outage. */
  async read(
    { name }: Fence,
    requests: readonly LaneRequest[],
    taken: readonly Uuid[],
  ): Promise<Map<string, LaneContents>> {
    const now = Date.now();
    const values = [
      name,
      requests.map(({ lane }) => lane),
      requests.map(({ limit }) => limit),
      requests.map(({ lane }) => lastPositionOf(lane, now)),
      now,
      taken,
    ];
    const rows = await this.database.retryDuringOutage(() =>
      this.database.query<Omit<HeldMessage, 'message'> & { record: Buffer | null }>(READ, values),
    );
    const lanes = new Map<string, LaneContents>();
    for (const { record, ...held } of rows) {
      const contents = lanes.get(held.lane) ?? { messages: [], nextAt: undefined };
      lanes.set(held.lane, contents);
      if (record === null) contents.nextAt ??= held.dueAt;
      if (record === null || contents.nextAt !== undefined) continue;
      try {
        contents.messages.push({ ...held, message: ruleMessageCodec.decode(record) });
      } catch (error) {
        const isNewer = error instanceof NewerRecordError;
        if (!isNewer)
          await this.database.retryDuringOutage(() => this.database.query(REQUEUE, [held.id]));
        // The rest of the lane waits with a message that is left for a newer service.
        contents.nextAt = isNewer ? now + NEWER_RECORD_PAUSE_MS : now;
      }
    }
    return lanes;
  }

  /** What a lane of timers has that is due, counted no further than `limit`. Waits out an outage. */
  async dueIn({ name }: Fence, lane: string, limit: number): Promise<Backlog> {
    const [due] = await this.database.retryDuringOutage(() =>
      this.database.query<Backlog>(
        `SELECT count(*), coalesce(sum(length(record)), 0) AS bytes FROM (
           SELECT record FROM held_message WHERE topic = $1 AND lane = $2 AND position <= $3 LIMIT $4) AS due`,
        [name, lane, lastPositionOf(lane, Date.now()), limit],
      ),
    );
    return due as Backlog;
  }
}

/** The caller has checked the fences. */
export async function insertHeld(
  transaction: Sql,
  rows: readonly (readonly [Fence, HeldMessage])[],
): Promise<void> {
  if (rows.length === 0) return;
  await transaction.query(
    `INSERT INTO held_message (held_at, topic, id, position, due_at, attempts, lane, received_us, record)
     SELECT $1, * FROM unnest($2::text[], $3::uuid[], $4::bigint[], $5::bigint[], $6::int[], $7::text[], $8::bigint[], $9::bytea[])
     ON CONFLICT DO NOTHING`,
    [
      Date.now(),
      rows.map(([{ name }]) => name),
      ...(['id', 'position', 'dueAt', 'attempts', 'lane'] as const).map((field) =>
        rows.map(([, held]) => held[field]),
      ),
      rows.map(([, { message }]) => message.receivedUs),
      rows.map(([, { message }]) => ruleMessageCodec.encode(message)),
    ],
  );
}
