import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { bounded, ReadBudget } from '../read-budget.js';
import type { Point } from '../series/time-series-store.js';
import { fromStored } from '../stored-value.js';
import { changeOrderOf, readsSource, type ValueKey } from './value-sql.js';

export interface CurrentValue extends Point {
  readonly entityId: Uuid;
  /** `TIME_SERIES`, or an attribute scope. */
  readonly source: string;
  readonly key: string;
}

const MAX_SAMPLE_LENGTH = 4096;

const attributes = (stored: string): string => `
  SELECT entity_id AS "entityId", scope AS source, key, last_update_ts AS ts,
    ${changeOrderOf('attribute')} AS rank, ${stored} AS stored
  FROM attribute WHERE entity_id = ANY($1) AND value IS NOT NULL`;

const NAMED = `${bounded(
  `
  SELECT entity_id AS "entityId", 'TIME_SERIES' AS source, name AS key,
    (data -> id::text -> 0)::bigint AS ts, 0 AS rank, (data -> id::text -> 2)::text AS stored
  FROM ts_latest JOIN ts_key ON ts_key.tenant_id = ts_latest.tenant_id AND page = id >> 4
  WHERE entity_id = ANY($1) AND name = ANY($2) AND data ? id::text
  UNION ALL ${attributes('value::text')} AND key = ANY($3)`,
  3,
)} ORDER BY rank`;

/** A long text is cut short, and a long JSON value becomes such a text. */
const sampleOf = (value: string): string => `
  CASE WHEN length(${value}::text) <= ${MAX_SAMPLE_LENGTH} THEN ${value}::text
    ELSE to_json(left(coalesce(${value} ->> 0, ${value} #>> '{}'), ${MAX_SAMPLE_LENGTH}))::text END`;

const SAMPLES = bounded(
  `
  SELECT DISTINCT ON (source, key) * FROM (
    SELECT entity_id AS "entityId", 'TIME_SERIES' AS source,
      (SELECT name FROM ts_key WHERE id = cell.key::int) AS key,
      (cell.value -> 0)::bigint AS ts, coalesce(cell.value -> 3, cell.value -> 0)::bigint AS rank,
      ${sampleOf('(cell.value -> 2)')} AS stored
    FROM ts_latest, jsonb_each(data) AS cell WHERE entity_id = ANY($1)
    UNION ALL ${attributes(sampleOf('value'))}
  ) AS every ORDER BY source, key, rank DESC`,
  1,
);

/** Latest values and attributes of many entities at once. The caller has checked the access to each. */
@Injectable()
export class CurrentValues {
  constructor(private readonly database: Database) {}

  async read(
    entityIds: readonly Uuid[],
    keys: readonly ValueKey[],
    budget?: ReadBudget,
  ): Promise<(entityId: Uuid, key: ValueKey) => Point | undefined> {
    if (entityIds.length === 0 || keys.length === 0) return () => undefined;
    const names = (isSeries: boolean): string[] =>
      keys.filter(({ type }) => (type === 'TIME_SERIES') === isSeries).map(({ key }) => key);
    const found = new Map<string, CurrentValue[]>();
    for (const value of await this.query(NAMED, [entityIds, names(true), names(false)], budget)) {
      const identity = value.entityId + value.key;
      found.set(identity, [...(found.get(identity) ?? []), value]);
    }
    return (entityId, { type, key }) =>
      found.get(entityId + key)?.findLast(({ source }) => readsSource(type, source));
  }

  /** The newest value of each key that any of the entities has, sorted by source and key. */
  samples(entityIds: readonly Uuid[]): Promise<CurrentValue[]> {
    return this.query(SAMPLES, [entityIds]);
  }

  private async query(
    text: string,
    values: unknown[],
    budget?: ReadBudget,
  ): Promise<CurrentValue[]> {
    if (budget === undefined) return ReadBudget.run((own) => this.query(text, values, own));
    const rows = await budget.query<Omit<CurrentValue, 'value'> & { stored: string }>(
      this.database,
      text,
      values,
    );
    return rows.map(({ entityId, source, key, ts, stored }) => ({
      entityId,
      source,
      key,
      ts,
      value: fromStored(stored),
    }));
  }
}
