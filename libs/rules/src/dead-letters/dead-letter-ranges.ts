import type { Sql } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';

const RANGE_ROWS = 20_000;

/** A condition on `dead_letter` whose parameters $5 to $8 are one of `rangesOf`. */
export const IN_RANGE = `($5::bigint IS NULL OR (created_time, id) > ($5, $6::uuid))
  AND ($7::bigint IS NULL OR (created_time, id) <= ($7, $8::uuid))`;

/** Cuts a tenant's letters, which may be millions, into ranges that are each quick to count. */
export async function* rangesOf(sql: Sql, tenantId: unknown): AsyncGenerator<unknown[]> {
  for (let after: unknown[] = [null, null]; ;) {
    const [last] = await sql.query<{ time: number; id: Uuid }>(
      `SELECT created_time AS time, id FROM dead_letter
       WHERE (tenant_id = $1 OR ($1 IS NULL AND tenant_id IS NULL))
         AND ($2::bigint IS NULL OR (created_time, id) > ($2, $3::uuid))
       ORDER BY created_time, id OFFSET ${RANGE_ROWS} LIMIT 1`,
      [tenantId, ...after],
    );
    yield [...after, last?.time, last?.id];
    if (last === undefined) return;
    after = [last.time, last.id];
  }
}
