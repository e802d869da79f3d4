export interface Column {
  readonly type: string;
  readonly key: string | null;
}

export interface CsvRow {
  /** Where the row starts in the file, from 1. */
  readonly line: number;
  readonly cells: readonly string[];
  /** Set if the row cannot be read. */
  readonly problem?: string | undefined;
}

const MAX_TITLE_ROWS = 20;

/** Drops the header, its repeats and the titles above it, and marks rows that do not fit under it. */
export function dataRows(
  rows: readonly CsvRow[],
  columns: readonly Column[],
  hasHeader: boolean,
): CsvRow[] {
  const namesColumns = headingTest(columns);
  const headerAt = hasHeader ? findHeader(rows, columns.length, namesColumns) : -1;
  const header = rows[headerAt];
  const headings = header?.problem ? [] : (header?.cells ?? []);
  const width = Math.max(columns.length, headings.findLastIndex(Boolean) + 1);
  const isRepeat = ({ cells }: CsvRow): boolean =>
    headings.length > 0 &&
    columns.every((_, index) => cells[index]?.toLowerCase() === headings[index]?.toLowerCase());
  const mayBeTitle = header && !namesColumns(header) && filled(header) < columns.length;

  const problemOf = (row: CsvRow): string | undefined => {
    const { cells } = row;
    if (namesColumns(row))
      return 'The row names the columns, as a header does. A file has one header, and needs "header": true for it';
    if (mayBeTitle && row === rows[headerAt + 1] && filled(row) > filled(header))
      return `This may be the header, as line ${header.line} does not name each column. Remove the title, or fill in the header`;
    const misfit = `The row has ${cells.length} ${cells.length === 1 ? 'cell' : 'cells'}, but there are ${width} columns`;
    if (cells.length < width)
      return `${misfit}. Keep the delimiter of an empty cell, and remove titles and notes`;
    if (cells.slice(Math.max(width, headings.length)).some(Boolean))
      return `${misfit}. Quote a cell that holds the delimiter`;
    return undefined;
  };
  return rows
    .slice(header?.problem ? headerAt : headerAt + 1)
    .filter((row) => !isRepeat(row))
    .map((row) => ({ ...row, problem: row.problem ?? problemOf(row) }));
}

/** The row that names the columns, if only titles are above it. Or else the first of several cells. */
function findHeader(
  rows: readonly CsvRow[],
  columnCount: number,
  namesColumns: (row: CsvRow) => boolean,
): number {
  const top = rows.slice(0, MAX_TITLE_ROWS);
  const namedAt = top.findIndex(namesColumns);
  const isTitle = (row: CsvRow): boolean => row.problem === undefined && filled(row) < columnCount;
  if (namedAt >= 0 && top.slice(0, namedAt).every(isTitle)) return namedAt;
  if (columnCount === 1) return 0;
  return Math.max(
    top.findIndex((row) => row.problem !== undefined || filled(row) > 1),
    0,
  );
}

/** A header says "name" above the names, or has the types or keys of two other columns. */
function headingTest(columns: readonly Column[]): (row: CsvRow) => boolean {
  const plain = (text: string): string => text.toLowerCase().replace(/^(device|asset)|[\s_-]/g, '');
  const headings = columns.map(({ type, key }) => plain(key ?? type));
  return ({ cells }) => {
    const named = columns.filter(
      (_, index) => cells[index] && plain(cells[index]) === headings[index],
    );
    return named.length > 1 || named[0]?.type === 'NAME';
  };
}

function filled({ cells }: CsvRow): number {
  return cells.filter(Boolean).length;
}
