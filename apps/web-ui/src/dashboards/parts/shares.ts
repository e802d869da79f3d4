import { legible, paletteColor, type Scheme } from '../../ui/colors.js';
import { numberOf } from '../../ui/format.js';
import { distinctLabelOf } from '../data/keys.js';
import { type Cell, type Row, shownCells } from '../data/rows.js';

export const MAX_COMPARED = 100;

export interface Share {
  readonly row: Row;
  readonly cell: Cell;
  readonly label: string;
  readonly color: string;
  readonly number: number | undefined;
}

/** Each key of each entity. A key's own colour counts only once, or its entities would look alike. */
export function sharesOf(rows: readonly Row[], scheme: Scheme): Share[] {
  const entities = new Set(rows.map(({ entity }) => entity?.id)).size;
  const keys = new Set(
    rows.flatMap((row) => shownCells(row).map(({ key }) => key.label ?? key.name)),
  ).size;
  const used = new Set<string | undefined>();
  return rows
    .flatMap((row) => shownCells(row).map((cell) => ({ row, cell })))
    .map(({ row, cell }, index) => {
      const own = used.has(cell.key.color) ? undefined : legible(cell.key.color, scheme);
      used.add(cell.key.color);
      return {
        row,
        cell,
        label: distinctLabelOf(cell.key, row, { entities, keys }),
        color: own ?? paletteColor(index),
        number: numberOf(cell.text),
      };
    });
}
