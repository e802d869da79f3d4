import Papa from 'papaparse';

export interface CsvRow {
  /** Where the row starts in the file, from 1. */
  readonly line: number;
  readonly cells: readonly string[];
  readonly hasBadQuotes: boolean;
}

export interface Table {
  readonly delimiter: string;
  readonly width: number;
  /** Without blank ones. */
  readonly rows: readonly CsvRow[];
  /** The row that is the header, if the file has one. Those above it are titles. */
  readonly headerAt: number;
}

const DELIMITERS = [';', '\t', ',', '|'];
const SAMPLE_ROWS = 30;

function rowsOf(text: string, delimiter: string, preview = 0): CsvRow[] {
  const rows: CsvRow[] = [];
  let [line, position] = [1, 0];
  Papa.parse<string[]>(text, {
    delimiter,
    preview,
    newline: '\n',
    step({ data, errors, meta }) {
      const cells = data.map((cell) => cell.trim());
      if (cells.some(Boolean)) rows.push({ line, cells, hasBadQuotes: errors.length > 0 });
      line += text.slice(position, meta.cursor).split('\n').length - 1;
      position = meta.cursor;
    },
  });
  return rows;
}

/** The commonest number of cells above one, and how many rows have it. */
function shapeOf(rows: readonly CsvRow[]): { width: number; fit: number } {
  const widths = rows.map(({ cells }) => cells.length);
  const shapes = widths.map((width) => ({
    width,
    fit: width > 1 ? widths.filter((each) => each === width).length : 0,
  }));
  const best = shapes.reduce((most, each) => (each.fit > most.fit ? each : most), {
    width: 1,
    fit: 0,
  });
  // A list of names in which a few hold a comma is still one column.
  return best.fit * 2 >= rows.length ? best : { width: 1, fit: 0 };
}

export function readTable(file: string): Table {
  const text = file.replace(/\r\n?/g, '\n');
  const { delimiter, width } = DELIMITERS.map((each) => ({
    delimiter: each,
    ...shapeOf(rowsOf(text, each, SAMPLE_ROWS)),
  })).reduce((best, each) => (each.fit > best.fit ? each : best));
  const rows = rowsOf(text, delimiter);
  const isHeader = ({ cells }: CsvRow): boolean =>
    width === 1
      ? /name$/i.test(cells[0] ?? '')
      : cells.filter(Boolean).length > 1 && cells.length >= width;
  return {
    delimiter,
    width,
    rows,
    headerAt: Math.max(rows.slice(0, SAMPLE_ROWS).findIndex(isHeader), 0),
  };
}

/** Why a row cannot be cut down to the mapped columns, which would hide that its cells have shifted. */
export function misfitOf({ cells, hasBadQuotes }: CsvRow, width: number): string | undefined {
  if (hasBadQuotes)
    return 'A quoted cell is not closed properly, and may take in the lines after it';
  if (cells.length >= width && !cells.slice(width).some(Boolean)) return undefined;
  return `The row has ${cells.length} ${cells.length === 1 ? 'cell' : 'cells'}, but there are ${width} columns`;
}
