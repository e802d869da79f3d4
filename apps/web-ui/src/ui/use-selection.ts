import { useState } from 'react';
import { changesMade } from '../api/queries.js';
import { useStore } from './store.js';

export interface Selection<Row> {
  readonly rows: Row[];
  readonly keys: string[];
  readonly change: (keys: string[]) => void;
}

/**
 * The selected rows of all of a list's pages. It ends when `list` is another, and with any change,
 * after which the rows of other pages may be gone.
 */
export function useSelection<Row extends { id: { id: string } }>(
  list: string,
  page: readonly Row[],
): Selection<Row> {
  const scope = `${useStore(changesMade)} ${list}`;
  const [kept, keep] = useState({ scope, rows: [] as Row[] });
  if (kept.scope !== scope) keep({ scope, rows: [] });
  const known = new Map([...kept.rows, ...page].map((row) => [row.id.id, row]));
  const rowsOf = (keys: string[]): Row[] => keys.flatMap((key) => known.get(key) ?? []);
  const keys = kept.rows.map(({ id }) => id.id);
  return { keys, rows: rowsOf(keys), change: (to) => keep({ scope, rows: rowsOf(to) }) };
}
