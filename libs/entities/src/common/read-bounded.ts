import { Database, type Sql } from '@thornbill/database';
import { TooLargeError } from '@thornbill/model';
import { bounded, MAX_READ_BYTES, ReadBudget, ReadTooLargeError } from '@thornbill/telemetry';

/**
 * The rows of a list, unless they take too much memory. A transaction's
 * reads are not bounded: they serve a change, such as a deletion, which must stay possible.
 */
export async function readBounded<Row extends object>(
  sql: Sql,
  select: string,
  values: unknown[],
): Promise<Row[]> {
  if (!(sql instanceof Database)) return sql.query(select, values);
  const text = bounded(`SELECT * FROM (${select}) AS page`, values.length, 'found::text');
  try {
    const rows = await ReadBudget.run((budget) => budget.query<Row>(sql, text, values));
    for (const row of rows) Reflect.deleteProperty(row, 'bytes');
    return rows;
  } catch (error) {
    if (!(error instanceof ReadTooLargeError)) throw error;
    throw new TooLargeError(
      `The list comes to over ${MAX_READ_BYTES / 2 ** 20} MiB: ask for a smaller page, or for less`,
    );
  }
}
