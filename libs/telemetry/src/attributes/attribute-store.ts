import { Injectable } from '@nestjs/common';
import { arrayLiteral, Database, isDataFault, type Transaction } from '@thornbill/database';
import type { AttributeScope, Uuid, Value } from '@thornbill/model';
import {
  BatchLoader,
  GroupCommit,
  Lifecycle,
  Metrics,
  nextReceiveTimeUs,
  Settings,
} from '@thornbill/runtime';
import { BATCH_WEIGHT, weightOf } from '../batch-weight.js';
import type { TimeRange } from '../history/ranges.js';
import type { Owner } from '../owner.js';
import { bounded, queryBounded, ReadBudget, ReadTooLargeError } from '../read-budget.js';
import type { StampedValue } from '../series/time-series-store.js';
import { fromStored, toStored } from '../stored-value.js';
import { seesAttribute, type View, wholeView } from '../viewing/viewer.js';
import { AttributeCache, type Held } from './attribute-cache.js';
import { AttributeLog } from './attribute-log.js';
import { type AttributeWrite, type PendingWrite, writeAttributes } from './write-attributes.js';

export type { AttributeWrite };

export interface Attribute extends AttributeName, Held {}

/** `applied` leaves out the values that lost to a later write or, with `onlyOnChange`, were equal. */
export type AttributesDone = (error: Error | undefined, applied: AttributeWrite['values']) => void;

export interface AttributeName {
  readonly scope: AttributeScope;
  readonly key: string;
}

export interface AttributeValue extends Owner, AttributeName {
  readonly value: Value;
}

/** Of those that were last updated strictly inside the range. */
export interface AttributeCopy extends Owner, TimeRange {
  readonly sourceId: Uuid;
  readonly names: readonly AttributeName[];
  /** What an earlier copy named. Each is deleted unless it is copied again. */
  readonly formerNames: readonly AttributeName[];
  readonly receivedUs: number;
}

/** A null value was deleted. */
export interface CopiedAttribute extends AttributeName {
  readonly lastUpdateTs: number;
  readonly value: Value | null;
}

interface AttributeRead extends Owner {
  readonly names: readonly AttributeName[];
}

/** For each name of a read. */
type Found = ((Held & { readonly receivedUs: number }) | undefined)[];

const READ = {
  name: 'attribute_read',
  text: bounded(
    `
    SELECT place, last_update_ts AS "lastUpdateTs", received_us AS "receivedUs", value::text AS stored
    FROM unnest($1::uuid[], $2::uuid[], $3::text[], $4::text[]) WITH ORDINALITY AS wanted (entity_id, tenant_id, scope, key, place)
    JOIN attribute USING (entity_id, tenant_id, scope, key) WHERE value IS NOT NULL`,
    4,
  ),
};

const OF_AN_ENTITY =
  'FROM attribute WHERE entity_id = $1 AND tenant_id = $2 AND scope = ANY($3) AND value IS NOT NULL';

const FIND = `${bounded(
  `SELECT scope, key, last_update_ts AS "lastUpdateTs", value::text AS stored
   ${OF_AN_ENTITY} AND ($4::text[] IS NULL OR key = ANY($4))`,
  4,
)} ORDER BY scope, key`;

const SET_IF_DIFFERENT = `
  INSERT INTO attribute AS held (entity_id, tenant_id, scope, key, value, received_us, changed_us, last_update_ts)
  VALUES ($1, $2, $3, $4, $5, $6, $6, $7)
  ON CONFLICT (entity_id, scope, key) DO UPDATE SET
    value = excluded.value, received_us = excluded.received_us, changed_us = excluded.changed_us,
    last_update_ts = excluded.last_update_ts
  WHERE held.value IS DISTINCT FROM excluded.value`;

// A name that is still wanted keeps the source's receive time, so that a newer value which is on
// its way still wins. One that is not gets the present, which keeps such a value out.
const COPY = `
  INSERT INTO attribute AS held (entity_id, tenant_id, scope, key, value, received_us, changed_us, last_update_ts)
  SELECT $1, $2, scope, key, copied, us, us, coalesce(last_update_ts, $9::bigint / 1000)
  FROM (
    SELECT scope, key, bool_or(place <= $6) AS is_wanted, bool_or(place > $6) AS is_former
    FROM unnest($4::text[], $5::text[]) WITH ORDINALITY AS named (scope, key, place) GROUP BY 1, 2
  ) AS named
  LEFT JOIN (SELECT * FROM attribute WHERE entity_id = $3 AND tenant_id = $2) AS source USING (scope, key),
  LATERAL (
    SELECT CASE WHEN is_wanted AND last_update_ts > $7 AND last_update_ts < $8 THEN value END AS copied,
      CASE WHEN is_wanted THEN coalesce(received_us, 0) ELSE $9 END AS us
  ) AS outcome
  WHERE copied IS NOT NULL OR is_former ORDER BY scope, key
  ON CONFLICT (entity_id, scope, key) DO UPDATE SET
    value = excluded.value, received_us = excluded.received_us, changed_us = excluded.changed_us,
    last_update_ts = excluded.last_update_ts`;

const COPIED = 'scope, key, last_update_ts AS "lastUpdateTs", value::text AS stored';

@Injectable()
export class AttributeStore {
  private readonly cache = new AttributeCache();
  private readonly log: AttributeLog | undefined;
  private readonly everyWrite = this.writer(false);
  private readonly changesOnly = this.writer(true);
  private readonly reads = new BatchLoader<AttributeRead, Found>({
    maxWeight: 5000,
    weigh: ({ names }) => names.length,
    isItemFault: (error) => isDataFault(error) || error instanceof ReadTooLargeError,
    load: (batch) => this.readAll(batch),
  });

  constructor(
    private readonly database: Database,
    private readonly metrics: Metrics,
    lifecycle: Lifecycle,
    { ZOOKEEPER_ENABLED: hasOtherWriters }: Settings,
  ) {
    this.log = hasOtherWriters ? new AttributeLog(database, this.cache) : undefined;
    lifecycle.add('services', {
      stop: () => Promise.all([this.everyWrite.idle(), this.changesOnly.idle()]),
    });
  }

  /** Batched. `done` gets no error only once the write is durable. An outage is waited out. */
  save(write: AttributeWrite, done: AttributesDone): void {
    const applied = new Map<string, Value | null>();
    const writes = write.onlyOnChange ? this.changesOnly : this.everyWrite;
    writes.add({ write, applied }, (error) => done(error, applied));
  }

  /** Sorted by scope (client, server, shared), then key. Without `keys`, all that the viewer sees. */
  async find(
    view: View,
    scopes: readonly AttributeScope[],
    keys?: readonly string[],
  ): Promise<Attribute[]> {
    const rows = await ReadBudget.run((budget) =>
      budget.query<Omit<Attribute, 'value'> & { stored: string }>(this.database, FIND, [
        view.entityId,
        view.tenantId,
        scopes,
        keys,
      ]),
    );
    const seen = rows.filter((row) => seesAttribute(view, row));
    return seen.map(({ scope, key, lastUpdateTs, stored }) => ({
      scope,
      key,
      lastUpdateTs,
      value: fromStored(stored),
    }));
  }

  /** In the order of `find`, whatever the size of the values. */
  async keys(view: View, scopes: readonly AttributeScope[]): Promise<string[]> {
    const rows = await this.database.query<AttributeName>(
      `SELECT scope, key ${OF_AN_ENTITY} ORDER BY scope, key`,
      [view.entityId, view.tenantId, scopes],
    );
    return rows.filter((row) => seesAttribute(view, row)).map(({ key }) => key);
  }

  /** As `find`, from memory where it can, for what a fleet asks at every connect. */
  async findCached(
    owner: Owner,
    scopes: readonly AttributeScope[],
    keys: readonly string[],
  ): Promise<Attribute[]> {
    const sorted = [...new Set(keys)].sort();
    const names = scopes.flatMap((scope) => sorted.map((key) => ({ scope, key })));
    const found = await this.caching(owner, names, async () => {
      const rows = await this.find(wholeView(owner), scopes, keys);
      const byName = new Map(rows.map((row) => [row.scope + row.key, row]));
      return names.map(({ scope, key }) => byName.get(scope + key));
    });
    return names.flatMap((name, index) => (found[index] ? { ...name, ...found[index] } : []));
  }

  /** A value for each name, in their order. Batched, and an outage is waited out. */
  async read(owner: Owner, names: readonly AttributeName[]): Promise<(Value | undefined)[]> {
    const known = await this.caching(owner, names, async () =>
      (await this.reads.load({ ...owner, names })).map(
        (held) => held && { value: held.value, lastUpdateTs: held.lastUpdateTs },
      ),
    );
    return known.map((held) => held?.value);
  }

  /** Batched too, but never from memory. */
  async readStamped(owner: Owner, name: AttributeName): Promise<StampedValue | undefined> {
    const [held] = await this.reads.load({ ...owner, names: [name] });
    return held && { value: held.value, ts: held.lastUpdateTs, receivedUs: held.receivedUs };
  }

  /** As `read` without waiting, or undefined if only `read` can tell. */
  peek(owner: Owner, names: readonly AttributeName[]): (Value | undefined)[] | undefined {
    return this.log ? undefined : this.cached(owner, names)?.map((held) => held?.value);
  }

  /** False if the attribute has that value already. */
  async setIn(
    transaction: Transaction,
    { entityId, tenantId, scope, key, value }: AttributeValue,
  ): Promise<boolean> {
    const values = [
      entityId,
      tenantId,
      scope,
      key,
      toStored(value),
      nextReceiveTimeUs(),
      Date.now(),
    ];
    return (await this.writeIn(transaction, SET_IF_DIFFERENT, values)).length > 0;
  }

  async copyIn(transaction: Transaction, copy: AttributeCopy): Promise<CopiedAttribute[]> {
    const { entityId, tenantId, sourceId, names, startTs, endTs, receivedUs } = copy;
    const all = [...names, ...copy.formerNames];
    if (all.length === 0) return [];
    const [scopes, keys] = [all.map(({ scope }) => scope), all.map(({ key }) => key)];
    const rows = await this.writeIn<Omit<CopiedAttribute, 'value'> & { stored: string | null }>(
      transaction,
      COPY,
      [entityId, tenantId, sourceId, scopes, keys, names.length, startTs, endTs, receivedUs],
      [COPIED],
    );
    return rows.map((row) => ({
      ...row,
      value: row.stored === null ? null : fromStored(row.stored),
    }));
  }

  async moveToTenant(
    transaction: Transaction,
    { entityId, tenantId }: Owner,
    to: Uuid,
  ): Promise<void> {
    const move = 'UPDATE attribute SET tenant_id = $3 WHERE entity_id = $1 AND tenant_id = $2';
    await this.writeIn(transaction, move, [entityId, tenantId, to]);
  }

  async purge({ tenantId, entityId }: Owner): Promise<void> {
    const remove = 'DELETE FROM attribute WHERE entity_id = $1 AND tenant_id = $2';
    await this.database.transaction((transaction) =>
      this.writeIn(transaction, remove, [entityId, tenantId]),
    );
  }

  async purgeTenant(tenantId: Uuid): Promise<void> {
    await this.database.query('DELETE FROM attribute WHERE tenant_id = $1', [tenantId]);
    await this.log?.add(this.database, null);
    this.cache.invalidateTenant(tenantId);
  }

  /** Frees the space of what a cluster's caches have learnt of each other's writes. */
  async trimLog(): Promise<void> {
    await this.log?.trim();
  }

  /** Drops the rows that it wrote from the cache, and gives their `columns`. */
  private async writeIn<Written>(
    transaction: Transaction,
    statement: string,
    values: unknown[],
    columns: readonly string[] = [],
  ): Promise<Written[]> {
    const rows = await transaction.query<Written & { identity: string }>(
      `${statement} RETURNING ${['entity_id || scope || key AS identity', ...columns].join()}`,
      values,
    );
    const identities = rows.map(({ identity }) => identity);
    await this.log?.add(transaction, identities);
    const invalidate = (): void => this.cache.invalidate(identities);
    transaction.afterCommit(invalidate);
    // A commit whose answer was lost looks like a rollback.
    transaction.afterRollback(() => Promise.resolve().then(invalidate));
    return rows;
  }

  private cached(
    { tenantId, entityId }: Owner,
    names: readonly AttributeName[],
  ): (Held | undefined)[] | undefined {
    const found: (Held | undefined)[] = [];
    for (const { scope, key } of names) {
      const cached = this.cache.get(entityId + scope + key, tenantId);
      if (cached === undefined) return undefined;
      found.push(cached.held);
    }
    return found;
  }

  /** From memory, or else from `load`. */
  private async caching(
    owner: Owner,
    names: readonly AttributeName[],
    load: () => Promise<(Held | undefined)[]>,
  ): Promise<(Held | undefined)[]> {
    const { log } = this;
    const identities = names.map(({ scope, key }) => owner.entityId + scope + key);
    if (log && !(identities.every((each) => log.covers(each)) && (await log.catchUp())))
      return load();
    const known = this.cached(owner, names);
    if (known) return known;
    const fills = identities.map((identity) => this.cache.reserve(identity, owner.tenantId));
    const found = await load();
    for (const [index, fill] of fills.entries()) fill(found[index]);
    return found;
  }

  private async readAll(batch: readonly AttributeRead[]): Promise<Found[]> {
    const wanted = batch.flatMap((read) => read.names.map((name) => ({ read, name })));
    const columns = [
      arrayLiteral(wanted.map(({ read }) => read.entityId)),
      arrayLiteral(wanted.map(({ read }) => read.tenantId)),
      arrayLiteral(wanted.map(({ name }) => name.scope)),
      wanted.map(({ name }) => name.key),
    ];
    const rows = await this.database.retryDuringOutage(() =>
      queryBounded<{ place: number; lastUpdateTs: number; receivedUs: number; stored: string }>(
        this.database,
        READ,
        columns,
      ),
    );
    const found: Found = wanted.map(() => undefined);
    for (const { place, lastUpdateTs, receivedUs, stored } of rows)
      found[place - 1] = { value: fromStored(stored), lastUpdateTs, receivedUs };
    let end = 0;
    return batch.map(({ names }) => found.slice(end, (end += names.length)));
  }

  private writer(onlyOnChange: boolean): GroupCommit<PendingWrite> {
    return new GroupCommit<PendingWrite>({
      maxWeight: BATCH_WEIGHT,
      weigh: ({ write }) => weightOf(write.values.values()),
      isItemFault: isDataFault,
      write: (batch) => this.write(batch, onlyOnChange),
    });
  }

  private async write(batch: readonly PendingWrite[], onlyOnChange: boolean): Promise<void> {
    this.metrics.recordBatch('attributes', batch.length);
    this.cache.invalidate(await writeAttributes(this.database, batch, onlyOnChange, this.log));
  }
}
