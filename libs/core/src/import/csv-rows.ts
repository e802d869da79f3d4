import Papa from 'papaparse';

export interface CsvLayout {
  readonly delimiter: string;
  readonly header: boolean;
  readonly columnCount: number;
}

export interface CsvRow {
  /** Where the row starts in the file, from 1. */
  readonly line: number;
  readonly cells: readonly string[];
  /** Set if the row cannot be read. */
  readonly problem?: string | undefined;
}

const USUAL_DELIMITERS = [';', '\t', ',', '|'];
const PREVIEW_ROWS = 20;

/** The rows that hold data: not the header, a title above it, or blank ones. */
export function readCsv(file: string, layout: CsvLayout): { delimiter: string; rows: CsvRow[] } {
  const text = file.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const delimiter = bestDelimiter(text, layout);
  const rows: CsvRow[] = [];
  let [line, position] = [1, 0];
  Papa.parse<string[]>(text, {
    delimiter,
    newline: '\n',
    step: ({ data, errors, meta }) => {
      const lineBreaks = text.slice(position, meta.cursor).split('\n').length - 1;
      const cells = data.map((cell) => cell.trim());
      const problem = errors.length > 0 ? badQuotes(lineBreaks) : undefined;
      if (cells.some(Boolean)) rows.push({ line, cells, problem });
      [line, position] = [line + lineBreaks, meta.cursor];
    },
  });
  // A title has one cell, and a header several.
  const isHeader = ({ cells, problem }: CsvRow): boolean =>
    problem !== undefined || cells.filter(Boolean).length > 1;
  const headerAt = layout.columnCount > 1 ? Math.max(rows.findIndex(isHeader), 0) : 0;
  const header = layout.header ? rows[headerAt] : undefined;
  const width = Math.max(layout.columnCount, header?.cells.length ?? 0);
  const body = header ? rows.slice(header.problem ? headerAt : headerAt + 1) : rows;
  return {
    delimiter,
    rows: body.map((row) => ({ ...row, problem: row.problem ?? problemOf(row.cells, width) })),
  };
}

/** Spreadsheets save with the delimiter of their locale, whatever the mapping says. The mapping wins a tie. */
function bestDelimiter(text: string, { delimiter: given, columnCount }: CsvLayout): string {
  const fit = (delimiter: string): number =>
    Papa.parse<string[]>(text, { delimiter, preview: PREVIEW_ROWS }).data.filter(
      (cells) => cells.length >= Math.min(columnCount, 2),
    ).length;
  return USUAL_DELIMITERS.reduce((best, each) => (fit(each) > fit(best) ? each : best), given);
}

function badQuotes(lineBreaks: number): string {
  const reach = lineBreaks > 1 ? `, and takes in the ${lineBreaks - 1} or more lines after it` : '';
  return `A quoted cell is not closed properly${reach}. Write a quote inside a cell as ""`;
}

function problemOf(cells: readonly string[], width: number): string | undefined {
  if (cells.some((cell) => cell.includes('\uFFFD')))
    return 'A character was lost: save the file as UTF-8';
  if (!cells.slice(width).some(Boolean)) return undefined;
  return `The row has ${cells.length} cells, but there are ${width} columns. Quote a cell that holds the delimiter`;
}
