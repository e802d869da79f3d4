import { filledCount, lostCharacterIn, plainSpelling } from './cell-text.js';
import { type CsvRow, inSteps } from './csv-rows.js';
import { namesColumns } from './headings.js';
import type { Mapping } from './import-request.js';
import { totalTest, withoutTotal } from './total-rows.js';

/** The rows under the header, without its repeats and a total. One that does not fit has a `problem`. */
export async function dataRows(
  rows: readonly CsvRow[],
  header: CsvRow | undefined,
  mapping: Mapping,
): Promise<CsvRow[]> {
  const headings = header?.cells ?? [];
  const isRepeat = ({ cells }: CsvRow): boolean =>
    header !== undefined &&
    mapping.columns.every((_, at) => cells[at]?.toLowerCase() === headings[at]?.toLowerCase());
  const data = withoutTotal(rows);
  const misfitOf = misfitTest(data, header, mapping);
  const twinOf = twinTest(mapping);
  const checked: CsvRow[] = [];
  for await (const step of inSteps(data)) {
    for (const row of step.filter((each) => !isRepeat(each))) {
      const problem = lostCharacterIn(row.cells) ?? row.problem ?? misfitOf(row) ?? twinOf(row);
      checked.push(problem === undefined ? row : { ...row, problem });
    }
  }
  return checked;
}

type Check = (row: CsvRow) => string | undefined;

function misfitTest(
  rows: readonly CsvRow[],
  header: CsvRow | undefined,
  { columns, headerLine }: Mapping,
): Check {
  const isHeader = namesColumns(columns);
  const isTotal = totalTest(
    rows,
    columns.findIndex(({ type }) => type === 'NAME'),
  );
  const headings = header?.cells ?? [];
  const width = Math.max(columns.length, headings.findLastIndex(Boolean) + 1);
  const mayBeTitle =
    header && !headerLine && !isHeader(headings) && filledCount(headings) < columns.length;
  const lastSplit = rows.findLast(({ cells }) => cells.length > 1);
  const omitsCells = rows.some(({ cells }) => cells.length > 1 && cells.length < width);
  // A row may omit its last empty cells, but a lone cell can as well be a title or a note.
  const mayBeNote = (row: CsvRow): boolean =>
    row.cells.length === 1 &&
    width > 1 &&
    lastSplit !== undefined &&
    ((!header && row === rows[0]) ||
      (row.followsBlank && row.line > lastSplit.line) ||
      (width > 2 && !omitsCells));

  return (row) => {
    const { cells } = row;
    if (isHeader(cells))
      return 'The row names the columns, as a header does. A file has one header, and needs "header": true for it';
    if (mayBeTitle && row === rows[0] && filledCount(cells) > filledCount(headings))
      return `This may be the header, as line ${header.line} does not name each column. Remove the title, or fill in the header`;
    if (isTotal(row))
      return 'The row looks like a total. Remove it. To import it, give it a profile or a label, and move it above another row';
    if (mayBeNote(row))
      return `The row has 1 cell, but there are ${width} columns. Remove a title or a note, or add a delimiter after a name`;
    if (cells.slice(Math.max(width, headings.length)).some(Boolean))
      return `The row has ${cells.length} cells, but there are ${width} columns. Quote a cell that holds the delimiter`;
    return undefined;
  };
}

function twinTest({ columns }: Mapping): Check {
  const nameAt = columns.findIndex(({ type }) => type === 'NAME');
  const lines = new Map<string, number>();
  return ({ cells, line }) => {
    const name = plainSpelling(cells[nameAt] ?? '');
    const first = lines.get(name);
    if (first !== undefined) return `The name is on line ${first} already`;
    if (name) lines.set(name, line);
    return undefined;
  };
}
