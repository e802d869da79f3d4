import type { Sql } from '@thornbill/database';
import type { LiveUpdate } from '@thornbill/messages';
import type { Uuid } from '@thornbill/model';
import { isEmpty, type TimeRange } from '../history/ranges.js';
import { seesAttribute, type Viewer } from './viewer.js';

const hidden = (customerId: string): string => `
  SELECT entity_id AS "entityId", json_agg(json_build_object('startTs', start_ts, 'endTs', end_ts) ORDER BY start_ts) AS periods
  FROM ts_custody WHERE entity_id = ANY($1) AND ${customerId} <> ALL(readers) AND start_ts < end_ts GROUP BY 1`;

const HIDDEN = hidden('$2');
const HIDDEN_FROM_EACH = hidden('($2::uuid[])[array_position($1, entity_id)]');

interface HiddenRow {
  readonly entityId: Uuid;
  readonly periods: TimeRange[];
}

/** What a viewer sees of one entity, as of the moment that this was read. */
export class Sight {
  private constructor(
    private readonly viewer: Viewer | undefined,
    private readonly hidden: readonly TimeRange[],
  ) {}

  /** Gives the sight of each of the entities. Without a viewer, it reads nothing. */
  static async read(
    sql: Sql,
    viewer: Viewer | undefined,
    entityIds: readonly Uuid[],
  ): Promise<(entityId: Uuid) => Sight> {
    const rows = viewer && (await sql.query<HiddenRow>(HIDDEN, [entityIds, viewer.customerId]));
    const sights = new Map(rows?.map((row) => [row.entityId, new Sight(viewer, row.periods)]));
    const ofAllTime = new Sight(viewer, []);
    return (entityId) => sights.get(entityId) ?? ofAllTime;
  }

  /** For entities that each have a customer of their own. Those whose customer sees everything are left out. */
  static async readLimited(
    sql: Sql,
    customers: ReadonlyMap<Uuid, Uuid>,
  ): Promise<Map<Uuid, Sight>> {
    const values = [[...customers.keys()], [...customers.values()]];
    const rows = customers.size === 0 ? [] : await sql.query<HiddenRow>(HIDDEN_FROM_EACH, values);
    return new Map(
      rows.map(({ entityId, periods }) => [
        entityId,
        new Sight({ customerId: customers.get(entityId) as Uuid }, periods),
      ]),
    );
  }

  sees(ts: number): boolean {
    return !this.hidden.some(({ startTs, endTs }) => ts >= startTs && ts < endTs);
  }

  /** Both ends included. */
  seesAll(firstTs: number, lastTs: number): boolean {
    return !this.hidden.some(({ startTs, endTs }) => lastTs >= startTs && firstTs < endTs);
  }

  /** The parts of the range that the viewer sees, oldest first. */
  partsOf({ startTs, endTs }: TimeRange): TimeRange[] {
    const parts: TimeRange[] = [];
    let from = startTs;
    for (const period of this.hidden) {
      parts.push({ startTs: from, endTs: Math.min(period.startTs, endTs) });
      from = Math.max(from, period.endTs);
    }
    return [...parts, { startTs: from, endTs }].filter((part) => !isEmpty(part));
  }

  /** What the viewer sees of an update, if anything. */
  ofUpdate(update: LiveUpdate): LiveUpdate | undefined {
    const { entityId, source: scope, keys, texts } = update;
    if (scope === 'TIME_SERIES') return this.sees(update.ts) ? update : undefined;
    if (this.viewer?.attributes === undefined) return update;
    const seen = keys.map((key) =>
      seesAttribute({ viewer: this.viewer, entityId }, { scope, key }),
    );
    const isSeen = (_: string, index: number): boolean => seen[index] === true;
    if (!seen.includes(true)) return undefined;
    return { ...update, keys: keys.filter(isSeen), texts: texts.filter(isSeen) };
  }
}
