import type { Sql } from '@thornbill/database';
import type { UsageReport } from '@thornbill/messages';
import type { Uuid } from '@thornbill/model';

const MINUTE_MS = 60_000;
const MINUTES = 60;

/** How many messages a tenant's devices have sent lately. */
export interface Traffic {
  /** The average since the start of the previous minute. */
  readonly messagesPerSecond: number;
  /** The last hour, oldest first. The last minute is still counting. */
  readonly minutes: { readonly ts: number; readonly messages: number }[];
}

export async function addTraffic(sql: Sql, reports: readonly UsageReport[]): Promise<void> {
  const counts = reports.flatMap(({ tenantId, ts, counts: { transportMsgCount: messages } }) =>
    messages ? [{ id: tenantId, minute: Math.floor(ts / MINUTE_MS), messages }] : [],
  );
  if (counts.length === 0) return;
  await sql.query(
    `WITH living AS (SELECT id FROM tenant WHERE id = ANY($2) FOR KEY SHARE)
     INSERT INTO tenant_traffic AS held
     SELECT DISTINCT ON (1, 2) id, minute % ${MINUTES}, minute, sum(messages)
     FROM json_to_recordset($1) AS (id uuid, minute int, messages bigint) JOIN living USING (id)
     GROUP BY id, minute ORDER BY 1, 2, 3 DESC
     ON CONFLICT (tenant_id, slot) DO UPDATE SET
       minute = excluded.minute,
       messages = excluded.messages + CASE WHEN excluded.minute = held.minute THEN held.messages ELSE 0 END
     WHERE excluded.minute >= held.minute`,
    [JSON.stringify(counts), counts.map(({ id }) => id)],
  );
}

export async function readTraffic(sql: Sql, tenantId: Uuid, now: number): Promise<Traffic> {
  const rows = await sql.query<{ minute: number; messages: number }>(
    'SELECT minute, messages FROM tenant_traffic WHERE tenant_id = $1',
    [tenantId],
  );
  const counts = new Map(rows.map(({ minute, messages }) => [minute, messages]));
  const first = Math.floor(now / MINUTE_MS) - MINUTES + 1;
  const minutes = Array.from({ length: MINUTES }, (_, index) => ({
    ts: (first + index) * MINUTE_MS,
    messages: counts.get(first + index) ?? 0,
  }));
  const recent = minutes.slice(-2).reduce((sum, { messages }) => sum + messages, 0);
  return { messagesPerSecond: (1000 * recent) / (MINUTE_MS + (now % MINUTE_MS)), minutes };
}
