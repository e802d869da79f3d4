import type { Sql } from '@thornbill/database';

const SLICE_ROWS = 5000;

/** Each slice is a short statement of its own, so that other work gets the database in between. */
export async function deleteInSlices(
  sql: Sql,
  table: string,
  condition: string,
  values: unknown[],
  signal?: AbortSignal,
): Promise<void> {
  const slice = `DELETE FROM ${table} WHERE ctid = ANY (ARRAY(SELECT ctid FROM ${table} WHERE ${condition} LIMIT ${SLICE_ROWS})) RETURNING 1`;
  for (let more = true; more;) {
    signal?.throwIfAborted();
    more = (await sql.query(slice, values)).length === SLICE_ROWS;
  }
}
