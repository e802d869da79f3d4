import { filledCount } from './cell-text.js';
import { type CsvRow, MAX_TITLE_ROWS, type RowTest } from './csv-rows.js';
import { namesFields } from './headings.js';

const holdsNumber: RowTest = (cells) => cells.some((cell) => /^-?\d[\d.,]*$/.test(cell));

/** The row that names the columns, if only titles are above it. Or else the first that is no title. */
export function findHeader(rows: readonly CsvRow[], width: number, isHeader: RowTest): number {
  const top = rows.slice(0, MAX_TITLE_ROWS);
  const spacesAreRare = top.filter(({ isSpaced }) => isSpaced).length * 2 < top.length;
  const isSentence = (row: CsvRow): boolean => row.isSpaced && spacesAreRare;
  const isTitle = (row: CsvRow, index: number): boolean =>
    !row.problem && (index === 0 || filledCount(row.cells) < width || isSentence(row));
  const namedAt = top.findIndex(({ cells }) => isHeader(cells));
  if (namedAt >= 0 && top.slice(0, namedAt).every(isTitle)) return namedAt;
  if (width === 1) return 0;
  return Math.max(
    top.findIndex((row) => row.problem ?? (filledCount(row.cells) > 1 && !isSentence(row))),
    0,
  );
}

/** Without a mapping to go by. A first row with a number and no known heading is data: then -1. */
export function guessHeader(rows: readonly CsvRow[]): number {
  const at = findHeader(rows, usualWidth(rows), namesFields);
  const [cells, next] = [rows[at]?.cells ?? [], rows[at + 1]?.cells ?? []];
  if (namesFields(cells)) return at;
  if (filledCount(next) > filledCount(cells) && !next.some((cell) => /\d/.test(cell)))
    return at + 1;
  return holdsNumber(cells) ? -1 : at;
}

/** The number of cells that a quarter of the first rows reach, as others may omit their last ones. */
export function usualWidth(rows: readonly CsvRow[]): number {
  const widths = rows
    .slice(0, MAX_TITLE_ROWS * 5)
    .map(({ cells }) => cells.findLastIndex(Boolean) + 1)
    .sort((a, b) => b - a);
  return widths[Math.floor(widths.length / 4)] ?? 1;
}
