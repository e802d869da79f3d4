import { legible, paletteColor, type Scheme } from '../../ui/colors.js';
import { numberOf } from '../../ui/format.js';
import { labelOf } from '../data/keys.js';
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
  const labels = rows.flatMap((row) => shownCells(row).map(({ key }) => labelOf(key, row)));
  const kinds = new Set(labels).size;
  /** The entity is named only where the keys' labels do not tell them apart. */
  const distinct = (label: string, row: Row): string => {
    if (kinds === labels.length || !row.label) return label;
    return kinds === 1 ? row.label : `${row.label} · ${label}`;
  };
  const used = new Set<string | undefined>();
  return rows
    .flatMap((row) => shownCells(row).map((cell) => ({ row, cell })))
    .map(({ row, cell }, index) => {
      const own = used.has(cell.key.color) ? undefined : legible(cell.key.color, scheme);
      used.add(cell.key.color);
      return {
        row,
        cell,
        label: distinct(labelOf(cell.key, row), row),
        color: own ?? paletteColor(index),
        number: numberOf(cell.text),
      };
    });
}
