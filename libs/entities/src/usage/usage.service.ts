import { Injectable } from '@nestjs/common';
import { checkFence, Database, type Fence } from '@thornbill/database';
import type { UsageReport } from '@thornbill/messages';
import { requireSystem, type Scope, tenantIdOf } from '../common/scope.js';
import { addTraffic, readTraffic, type Traffic } from './traffic.js';

const HOUR_MS = 3_600_000;

export interface QueuedReport {
  readonly offset: number;
  readonly report: UsageReport;
}

/** What each tenant has used, per counter and UTC month. */
@Injectable()
export class UsageService {
  constructor(private readonly database: Database) {}

  async thisMonth(scope: Scope): Promise<Map<string, number>> {
    const rows = await this.database.query<{ counter: string; total: number }>(
      'SELECT counter, total FROM tenant_usage WHERE tenant_id = $1 AND month = $2',
      [tenantIdOf(scope), monthOf(Date.now())],
    );
    return new Map(rows.map(({ counter, total }) => [counter, total]));
  }

  traffic(scope: Scope): Promise<Traffic> {
    return readTraffic(this.database, tenantIdOf(scope), Date.now());
  }

  /** Adds reports of the partition that `fence` names, in order. An offset is counted only once. */
  async add(scope: Scope, fence: Fence, reports: readonly QueuedReport[]): Promise<void> {
    requireSystem(scope);
    await this.database.transaction(async (transaction) => {
      await checkFence(transaction, fence);
      const [counted = { next: 0, newest: 0 }] = await transaction.query<{
        next: number;
        newest: number;
      }>('SELECT next_offset AS next, newest_ts AS newest FROM usage_offset WHERE topic = $1', [
        fence.name,
      ]);
      // A low offset with a newer time is no replay: the topic was made anew, or the broker changed.
      const fresh = reports.filter(
        ({ offset, report }) => offset >= counted.next || report.ts > counted.newest,
      );
      const last = fresh.at(-1);
      if (last === undefined) return;
      const counts = fresh.flatMap(({ report: { tenantId, ts, counts } }) =>
        Object.entries(counts).map(([counter, amount]) => ({
          tenant_id: tenantId,
          month: monthOf(ts),
          hour: ts - (ts % HOUR_MS),
          counter,
          amount,
        })),
      );
      await transaction.query(
        `WITH living AS (SELECT id FROM tenant WHERE id = ANY($2) FOR KEY SHARE)
         INSERT INTO tenant_usage AS held (tenant_id, month, counter, total, hour, hour_total)
         SELECT tenant_id, month, counter, sum(amount), newest, sum(amount) FILTER (WHERE hour = newest)
         FROM (
           SELECT *, max(hour) OVER (PARTITION BY tenant_id, month, counter) AS newest
           FROM json_to_recordset($1) AS (tenant_id uuid, month int, hour bigint, counter text, amount bigint)
         ) AS counts JOIN living ON id = tenant_id GROUP BY 1, 2, 3, 5 ORDER BY 1, 2, 3
         ON CONFLICT (tenant_id, month, counter) DO UPDATE SET
           total = held.total + excluded.total,
           hour = greatest(held.hour, excluded.hour),
           -- A report that comes after one of a later hour counts towards that hour.
           hour_total = excluded.hour_total + CASE WHEN excluded.hour > held.hour THEN 0 ELSE held.hour_total END`,
        [JSON.stringify(counts), fresh.map(({ report }) => report.tenantId)],
      );
      await addTraffic(
        transaction,
        fresh.map(({ report }) => report),
      );
      await transaction.query(
        `INSERT INTO usage_offset VALUES ($1, $2, $3)
         ON CONFLICT (topic) DO UPDATE SET next_offset = $2, newest_ts = $3`,
        [
          fence.name,
          last.offset + 1,
          Math.max(counted.newest, ...fresh.map(({ report }) => report.ts)),
        ],
      );
    });
  }
}

/** As `202701`. */
export function monthOf(ts: number): number {
  const date = new Date(ts);
  return date.getUTCFullYear() * 100 + date.getUTCMonth() + 1;
}
