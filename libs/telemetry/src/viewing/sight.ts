import type { Sql } from '@thornbill/database';
import type { LiveUpdate } from '@thornbill/messages';
import type { Uuid } from '@thornbill/model';
import { isEmpty, type TimeRange } from '../history/ranges.js';
import { seesAttribute, type Viewer } from './viewer.js';

const HIDDEN = `
  SELECT entity_id AS "entityId", json_agg(json_build_object('startTs', start_ts, 'endTs', end_ts) ORDER BY start_ts) AS periods
  FROM ts_custody WHERE entity_id = ANY($1) AND $2 <> ALL(readers) AND start_ts < end_ts GROUP BY 1`;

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
    const rows =
      viewer &&
      (await sql.query<{ entityId: Uuid; periods: TimeRange[] }>(HIDDEN, [
        entityIds,
        viewer.customerId,
      ]));
    const sights = new Map(rows?.map((row) => [row.entityId, new Sight(viewer, row.periods)]));
    const ofAllTime = new Sight(viewer, []);
    return (entityId) => sights.get(entityId) ?? ofAllTime;
  }

  sees(ts: number): boolean {
    return !this.hidden.some(({ startTs, endTs }) => ts >= startTs && ts < endTs);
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
