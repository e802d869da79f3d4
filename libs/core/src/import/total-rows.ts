// Which rows are a spreadsheet's totals, and no entities.
import { filledCount, plainSpelling } from './cell-text.js';
import { roughNumberIn } from './cell-values.js';
import type { CsvRow } from './csv-rows.js';

const MAX_FOOTER_ROWS = 20;
const WORD =
  '(?:(?:grand|sub)[ -]?)?(?:totals?|totale|totaal|totalt|sum|summe|gesamt|gesamtsumme|insgesamt|zwischensumme|итого|всего|合计|合計)';
const ONLY_WORD = new RegExp(`^${WORD}\\s*(?:[:(].*)?$`, 'i');
const FIRST_WORD = new RegExp(`^(?:${WORD}\\s|gesamt)`, 'i');
const LAST_WORD = new RegExp(`\\s${WORD}:?$`, 'i');
/** `Total Station 7` is one of several, but `Total May 2026` is not. */
const NUMBERED = /\s\S+[\s#-](?!(?:19|20)\d\d$)[a-z]?\d+$/i;
/** `3`, `$3`, `3 kWh` or `2 devices`. */
const FIGURE = /^\p{Sc}? ?([-−]?\d(?:[\d.,\s'’]{0,40}\d)?)(?:\D{1,20}[23]?)?$/u;

function figureIn(cell = ''): number | undefined {
  return roughNumberIn(FIGURE.exec(cell)?.[1] ?? '');
}

const isFigure = (cell: string): boolean => figureIn(cell) !== undefined;

/** Wherever it stands: `Total`, and nothing but figures. */
function isPlainTotal({ cells }: CsvRow): boolean {
  const [caption = '', ...rest] = cells.filter(Boolean);
  return ONLY_WORD.test(caption) && rest.every(isFigure);
}

function addsUp(total: CsvRow, above: readonly CsvRow[]): boolean {
  const at = total.cells.findLastIndex(Boolean);
  const claimed = figureIn(total.cells[at]);
  if (!claimed || above.length < 2) return false;
  const sum = above.reduce((all, { cells }) => all + (figureIn(cells[at]) ?? 0), 0);
  return Math.abs(sum - claimed) < 0.005;
}

/** At the end of a file, less is enough: `Total kWh`, or `Total` with a remark. */
function isClosingTotal(row: CsvRow, above: readonly CsvRow[], nameAt: number): boolean {
  const [first = '', ...rest] = row.cells.filter(Boolean);
  const name = row.cells[nameAt];
  if (name && name !== first && !isFigure(name)) return false;
  const caption = plainSpelling(first);
  if (ONLY_WORD.test(caption)) return rest.some(isFigure);
  if (!FIRST_WORD.test(caption)) return LAST_WORD.test(caption) && addsUp(row, above);
  if (NUMBERED.test(caption)) return false;
  if (rest.length === 0) return /\s\d/.test(caption);
  return rest.every(isFigure) || addsUp(row, above);
}

/** Only a right sum under the bare word is surely no entity, and may go without a message. */
export function withoutTotal(rows: readonly CsvRow[]): readonly CsvRow[] {
  const [above, last] = [rows.slice(0, -1), rows.at(-1)];
  return last && isPlainTotal(last) && addsUp(last, above) ? above : rows;
}

export function totalTest(rows: readonly CsvRow[], nameAt: number): (row: CsvRow) => boolean {
  const closing = new Set<CsvRow>();
  for (const [back, row] of rows.slice(-MAX_FOOTER_ROWS).reverse().entries()) {
    const above = rows.slice(0, -back - 1);
    const mayBeNote = filledCount(row.cells) === 1 && (row.followsBlank || row.cells.length === 1);
    if (isClosingTotal(row, above, nameAt)) closing.add(row);
    else if (!mayBeNote && !isPlainTotal(row)) break;
  }
  return (row) => closing.has(row) || isPlainTotal(row);
}
