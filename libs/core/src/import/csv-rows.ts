import { BadInputError } from '@thornbill/model';
import Papa from 'papaparse';
import { type Column, type CsvRow, dataRows } from './csv-header.js';

export interface CsvLayout {
  readonly delimiter: string;
  readonly header: boolean;
  readonly columns: readonly Column[];
}

const USUAL_DELIMITERS = [';', '\t', ',', '|'];
const PREVIEW_ROWS = 20;
const MAX_LINES = 200_000;
const MAX_DELIMITERS = 4_000_000;

/** The rows that hold data: not the header, a title above it, or blank ones. */
export function readCsv(file: string, layout: CsvLayout): { delimiter: string; rows: CsvRow[] } {
  if (countOf(file, '\n') >= MAX_LINES || countOf(file, '\r') >= MAX_LINES)
    throw new BadInputError(`A file may have at most ${MAX_LINES} lines`);
  if ([layout.delimiter, ...USUAL_DELIMITERS].some((each) => countOf(file, each) > MAX_DELIMITERS))
    throw new BadInputError(`A file may have at most ${MAX_DELIMITERS} delimiters`);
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
  const data = dataRows(rows, layout.columns, layout.header);
  return {
    delimiter,
    rows: data.map((row) => ({ ...row, problem: lostCharacter(row.cells) ?? row.problem })),
  };
}

function countOf(text: string, character: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) count++;
  return count;
}

/** Spreadsheets save with the delimiter of their locale, whatever the mapping says. The mapping wins a tie. */
function bestDelimiter(text: string, { delimiter: given, columns }: CsvLayout): string {
  const fit = (delimiter: string): number =>
    Papa.parse<string[]>(text, { delimiter, preview: PREVIEW_ROWS }).data.filter(
      (cells) => cells.length >= Math.min(columns.length, 2),
    ).length;
  return USUAL_DELIMITERS.reduce((best, each) => (fit(each) > fit(best) ? each : best), given);
}

function badQuotes(lineBreaks: number): string {
  const reach = lineBreaks > 1 ? `, and takes in the ${lineBreaks - 1} or more lines after it` : '';
  return `A quoted cell is not closed properly${reach}. Write a quote inside a cell as ""`;
}

function lostCharacter(cells: readonly string[]): string | undefined {
  const isLost = cells.some((cell) => cell.includes('\uFFFD'));
  return isLost ? 'A character was lost: save the file as UTF-8' : undefined;
}
