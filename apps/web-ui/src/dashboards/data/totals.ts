// The keys that stand for a figure of the whole time window, in place of the latest value.
import { type Range, spanOf } from '../../charts/range.js';
import { readTotals, type Target } from '../../charts/read-history.js';
import type { Cell, Row } from './rows.js';

type Valued = Pick<Row, 'entity' | 'cells'>;
type Total = Target & { readonly aggregation: NonNullable<Cell['key']['aggregation']> };

export type Totals = ReadonlyMap<string, string | undefined>;

export function totalsIn(rows: readonly Valued[]): Total[] {
  return rows.flatMap(({ entity, cells }) =>
    cells.flatMap(({ key: { name, aggregation } }) =>
      entity && aggregation ? [{ entity: entity as Target['entity'], key: name, aggregation }] : [],
    ),
  );
}

export async function fetchTotals(wanted: readonly Total[], range: Range): Promise<Totals> {
  const totals = new Map<string, string | undefined>();
  for (const [measure, targets] of Map.groupBy(wanted, ({ aggregation }) => aggregation)) {
    const texts = await readTotals(targets, spanOf(range, Date.now()), measure);
    for (const [at, { entity, key }] of targets.entries())
      totals.set(`${entity.id} ${measure} ${key}`, texts[at]);
  }
  return totals;
}

export function withTotals<Each extends Valued>(rows: readonly Each[], totals: Totals): Each[] {
  const totalled = ({ entity }: Each, { key }: Cell): Cell => {
    const text = totals.get(`${entity?.id ?? ''} ${key.aggregation ?? ''} ${key.name}`);
    return {
      key: { ...key, decimals: key.decimals ?? (text?.includes('.') ? 2 : undefined) },
      text,
    };
  };
  return rows.map((row) => ({
    ...row,
    cells: row.cells.map((cell) => (cell.key.aggregation ? totalled(row, cell) : cell)),
  }));
}
