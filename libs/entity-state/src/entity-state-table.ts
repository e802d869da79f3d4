import { Injectable } from '@nestjs/common';
import {
  arrayLiteral,
  Database,
  type Fence,
  serverErrorOf,
  type Sql,
  type Transaction,
} from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { BatchLoader, GroupCommit } from '@thornbill/runtime';
import { insertHeld } from './held/held-message-table.js';
import { KEPT_UNTIL } from './replay-retention.js';
import type { Change, JointWrite, ReplayRecord, StateKey } from './step.js';

export interface StoredState {
  /** 0 if nothing is stored. */
  version: number;
  state: unknown;
  /** Of the records that were asked for and exist, by `recordKeyOf`. */
  readonly results: Map<string, unknown>;
}

export interface StateWrite extends StateKey {
  readonly fence: Fence;
  /** One more than was read. */
  readonly version: number;
  readonly state: unknown;
  /** From then on `takeDue` gives its key, until a write says otherwise. */
  readonly dueAt?: number | undefined;
  readonly joint?: JointWrite | undefined;
  readonly steps: readonly {
    readonly record: ReplayRecord;
    readonly change: Change<unknown, unknown>;
  }[];
}

/** The state has changed since it was read, and nothing was written. */
export class StaleStateError extends Error {}

export function recordKeyOf({ stepId, messageId }: ReplayRecord): string {
  return stepId + messageId;
}

interface StateRead extends StateKey {
  readonly records: readonly ReplayRecord[];
}

interface PendingWrite extends StateWrite {
  readonly stateJson: string;
  results: unknown[];
}

const READ_RECORDS = 4000;
/** A state may be megabytes, so the number of states in one answer is bounded by their size. */
const READ_BYTES = 4 * 1024 * 1024;
const WRITE_BYTES = 1024 * 1024;
const RECORD_BYTES = 200;
/** The embedded database serves nobody else during a transaction. */
const FURTHER_WRITES_PER_TRANSACTION = 8;
/** A joint write's own statement counts as this many of its shared rows. */
const ROWS_PER_STATEMENT = 8;
const JOINT_ROWS_PER_TRANSACTION = 800;

// One statement, so that states and records come from one snapshot. A state that does not fit has no version.
const READ = {
  name: 'entity_state_read',
  text: `
    SELECT false AS "isRecord", place, CASE WHEN fits THEN version END AS version, CASE WHEN fits THEN state END AS json
    FROM (
      SELECT place, version, state,
        coalesce(sum(bytes) OVER (ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) < ${READ_BYTES} AS fits
      FROM unnest($1::uuid[], $2::uuid[]) WITH ORDINALITY AS wanted (entity, owner, place),
        LATERAL (SELECT * FROM entity_state WHERE entity_id = entity AND owner_id = owner OFFSET 0) AS found
    ) AS sized
    UNION ALL
    SELECT true, place, 0, result FROM unnest($3::uuid[], $4::uuid[]) WITH ORDINALITY AS wanted (message, step, place),
      LATERAL (SELECT result FROM replay_record WHERE message_id = message AND step_id = step OFFSET 0) AS found`,
};

const WRITE = {
  name: 'entity_state_write',
  text: `
    WITH fenced AS (
      SELECT bool_and(check_epoch(name, epoch)) AS passed FROM unnest($1::text[], $2::bigint[]) AS claim (name, epoch)
    ), written AS (
      INSERT INTO entity_state AS held (entity_id, owner_id, version, bytes, state, due_at)
      SELECT entity, owner, version, octet_length(state), state::json, due_at
      FROM unnest($3::uuid[], $4::uuid[], $5::bigint[], $6::text[], $12::bigint[])
        AS incoming (entity, owner, version, state, due_at)
      WHERE (SELECT passed FROM fenced) ORDER BY 1, 2
      ON CONFLICT (entity_id, owner_id) DO UPDATE
      SET version = excluded.version, bytes = excluded.bytes, state = excluded.state, due_at = excluded.due_at
      WHERE held.version = excluded.version - 1
      RETURNING 1
    ), recorded AS (
      INSERT INTO replay_record (message_id, step_id, received_us, kept_until, result)
      SELECT message, step, received_us, ${KEPT_UNTIL} + hops, result
      FROM unnest($7::uuid[], $8::uuid[], $9::bigint[], $10::int[], $11::json[]) AS incoming (message, step, received_us, hops, result)
      WHERE (SELECT check_versions(count(*), cardinality($3)) FROM written)
      ON CONFLICT DO NOTHING
    ) SELECT`,
};

const TAKE_DUE = `
  UPDATE entity_state SET due_at = $2 WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM entity_state WHERE due_at <= $1 ORDER BY due_at LIMIT $3 FOR NO KEY UPDATE SKIP LOCKED))
  RETURNING owner_id AS "ownerId", entity_id AS "entityId"`;

const STALE_STATE = 'TB101';

/** States and replay records. Reads and writes are batched, and wait out an outage. */
@Injectable()
export class EntityStateTable {
  private readonly reads = new BatchLoader<StateRead, StoredState>({
    maxWeight: READ_RECORDS,
    weigh: ({ records }) => records.length,
    load: (batch) => this.readAll(batch),
  });
  private readonly plainWrites = new GroupCommit<PendingWrite>({
    maxWeight: WRITE_BYTES,
    weigh: ({ stateJson, steps }) => stateJson.length + steps.length * RECORD_BYTES,
    isItemFault: () => true,
    write: (batch) => this.writeAll(batch),
  });
  /** Apart from the others, which are many times cheaper. */
  private readonly furtherWrites = new GroupCommit<PendingWrite>({
    maxWeight: FURTHER_WRITES_PER_TRANSACTION,
    isItemFault: () => true,
    write: (batch) => this.writeAll(batch),
  });

  private readonly jointWrites = new GroupCommit<PendingWrite>({
    maxWeight: JOINT_ROWS_PER_TRANSACTION,
    weigh: ({ joint, stateJson }) =>
      (joint ? joint.items.length + joint.statements * ROWS_PER_STATEMENT : 0) +
      stateJson.length / 2000,
    isItemFault: () => true,
    write: (batch) => this.writeAll(batch),
  });

  constructor(private readonly database: Database) {}

  read({ ownerId, entityId }: StateKey, records: readonly ReplayRecord[]): Promise<StoredState> {
    return this.reads.load({ ownerId, entityId, records });
  }

  /** Gives each step's result. One write of a key at a time. Fails with `StaleStateError`, or if fenced out. */
  write(write: StateWrite): Promise<unknown[]> {
    const pending: PendingWrite = {
      stateJson: JSON.stringify(write.state ?? null),
      results: write.steps.map(({ change }) => change.result),
      ...write,
    };
    const hasMore = write.steps.some(({ change }) => change.write);
    const writes = hasMore ? this.furtherWrites : write.joint ? this.jointWrites : this.plainWrites;
    return new Promise((resolve, reject) => {
      writes.add(pending, (error) => {
        if (error === undefined) resolve(pending.results);
        else reject(serverErrorOf(error)?.code === STALE_STATE ? new StaleStateError() : error);
      });
    });
  }

  /** The keys that are due, the longest overdue first. Each is due again at `retryAt`, unless it is written before. */
  takeDue(now: number, retryAt: number, limit: number): Promise<StateKey[]> {
    return this.database.query<StateKey>(TAKE_DUE, [now, retryAt, limit]);
  }

  async remove({ entityId, ownerId }: StateKey): Promise<void> {
    await this.database.query('DELETE FROM entity_state WHERE entity_id = $1 AND owner_id = $2', [
      entityId,
      ownerId,
    ]);
  }

  async purge(entityId: Uuid): Promise<void> {
    await this.database.query('DELETE FROM entity_state WHERE entity_id = $1', [entityId]);
  }

  private async readAll(batch: readonly StateRead[]): Promise<StoredState[]> {
    const found = batch.map((): StoredState => ({
      version: 0,
      state: undefined,
      results: new Map(),
    }));
    const wanted = batch.flatMap(({ records }, index) =>
      records.map((record) => ({ stored: found[index] as StoredState, record })),
    );
    const values = [
      batch.map(({ entityId }) => entityId),
      batch.map(({ ownerId }) => ownerId),
      wanted.map(({ record }) => record.messageId),
      wanted.map(({ record }) => record.stepId),
    ].map(arrayLiteral);
    const rows = await this.database.retryDuringOutage(() =>
      this.database.query<{
        isRecord: boolean;
        place: number;
        version: number | null;
        json: unknown;
      }>(READ, values),
    );
    const left: number[] = [];
    for (const { isRecord, place, version, json } of rows) {
      if (isRecord) {
        const { stored, record } = wanted[place - 1] as (typeof wanted)[number];
        stored.results.set(recordKeyOf(record), json);
      } else if (version === null) {
        left.push(place - 1);
      } else {
        Object.assign(found[place - 1] as StoredState, { version, state: json ?? undefined });
      }
    }
    if (left.length === 0) return found;
    const rest = await this.readAll(left.map((index) => batch[index] as StateRead));
    for (const [at, index] of left.entries()) found[index] = rest[at] as StoredState;
    return found;
  }

  private async writeAll(batch: readonly PendingWrite[]): Promise<void> {
    const { database } = this;
    const isOneStatement = batch.every(
      ({ steps, joint }) =>
        !joint && steps.every(({ change }) => !change.write && !change.timers?.length),
    );
    await database.retryDuringOutage(() =>
      isOneStatement
        ? writeStates(database, batch)
        : database.transaction((transaction) => writeWhole(transaction, batch)),
    );
  }
}

async function writeWhole(transaction: Transaction, batch: readonly PendingWrite[]): Promise<void> {
  for (const { steps, results } of batch) {
    for (const [index, { change }] of steps.entries())
      if (change.write) results[index] = await change.write(transaction);
  }
  const joints = batch.flatMap(({ joint }) => joint ?? []);
  for (const writer of new Set(joints.map((joint) => joint.writer)))
    await writer.writeAll(
      transaction,
      joints.flatMap((joint) => (joint.writer === writer ? joint.items : [])),
    );
  await writeStates(transaction, batch);
  await insertHeld(
    transaction,
    batch.flatMap(({ fence, steps }) =>
      steps.flatMap(({ change }) => change.timers ?? []).map((held) => [fence, held] as const),
    ),
  );
}

async function writeStates(sql: Sql, batch: readonly PendingWrite[]): Promise<void> {
  const fences = [...new Set(batch.map(({ fence }) => fence))];
  const records = batch.flatMap(({ steps }) => steps.map(({ record }) => record));
  await sql.query(WRITE, [
    ...(['name', 'epoch'] as const).map((field) => fences.map((fence) => fence[field])),
    ...(['entityId', 'ownerId', 'version'] as const).map((field) =>
      arrayLiteral(batch.map((write) => write[field])),
    ),
    batch.map(({ stateJson }) => stateJson),
    ...(['messageId', 'stepId', 'receivedUs', 'hops'] as const).map((field) =>
      arrayLiteral(records.map((record) => record[field])),
    ),
    batch.flatMap(({ results }) => results.map((result) => JSON.stringify(result ?? null))),
    batch.map(({ dueAt }) => dueAt ?? null),
  ]);
}
