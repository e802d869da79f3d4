// The file of failed rows: each with its cause in front, and safe to open and save in a spreadsheet.
import { setImmediate as nextTurn } from 'node:timers/promises';
import Papa from 'papaparse';
import { type ReadColumn, type Trait, TRAITS } from './cell-values.js';
import type { CsvRow } from './csv-rows.js';

const LINES_PER_TURN = 1000;
const CAUSE_HEADING = 'Import error';
const START = new RegExp(`^"?${CAUSE_HEADING}"?([^\\w\\s"]|\t)`);
const TRAIT = `(?:${TRAITS.join('|')})`;
const NOTE = new RegExp(` ?\\[(${TRAIT}(?:, ${TRAIT}){0,3})\\]$`);
/** What a spreadsheet would run, or turn into a number or a date, but for numbers that it saves unchanged. */
const GUARDED = {
  point: /^(?!-?(?:0|[1-9]\d{0,9})(?:\.\d{0,4}[1-9])?$)\s*['=+\-@＝＋－＠.(\d]/,
  comma: /^(?!-?(?:0|[1-9]\d{0,9})(?:,\d{0,4}[1-9])?$)\s*['=+\-@＝＋－＠.(\d]/,
};

export interface Failure {
  readonly row: CsvRow;
  readonly cause: string;
}

function lineOf(cells: string[], delimiter: string): string {
  const escapeFormulae = GUARDED[delimiter === ';' ? 'comma' : 'point'];
  return `${Papa.unparse([cells], { delimiter, escapeFormulae })}\r\n`;
}

/** A heading notes its column's traits, which the failed rows alone may not show. */
export function failedHeader(
  headings: readonly string[],
  columns: readonly ReadColumn[],
  delimiter: string,
): string {
  const noted = Array.from({ length: Math.max(headings.length, columns.length) }, (_, at) => {
    const traits = columns[at]?.traits.join(', ');
    return `${headings[at] ?? ''}${traits ? ` [${traits}]` : ''}`;
  });
  return Papa.BYTE_ORDER_MARK + lineOf([CAUSE_HEADING, ...noted], delimiter);
}

export async function failedRows(failures: readonly Failure[], delimiter: string): Promise<string> {
  let csv = '';
  for (const {
    row: { line, cells, brokenText },
    cause,
  } of failures) {
    const lines = brokenText?.trimEnd().split('\n') ?? [];
    if (lines.length === 0) csv += lineOf([`Line ${line}: ${cause}`, ...cells], delimiter);
    for (const [at, text] of lines.entries()) {
      if (at % LINES_PER_TURN === 0) await nextTurn();
      const why = at === 0 ? cause : `Taken in by the quote on line ${line}`;
      csv += lineOf([`Line ${line + at}: ${why}`, ...cellsOf(text, delimiter)], delimiter);
    }
  }
  return csv;
}

function cellsOf(line: string, delimiter: string): string[] {
  const { data, errors } = Papa.parse<string[]>(line, { delimiter, newline: '\n' });
  return errors.length === 0 && data[0] ? data[0] : line.split(delimiter);
}

/** Undefined for any other file. */
export function delimiterOfFailed(text: string): string | undefined {
  return START.exec(text)?.[1];
}

/** The rows as they were in the first file, with its header if it had one, and its columns' traits. */
export function restoreFailed([first, ...rest]: readonly CsvRow[]): {
  rows: CsvRow[];
  hasHeader: boolean;
  traits: Trait[][];
} {
  const restored = (row: CsvRow): CsvRow => ({
    ...row,
    cells: row.cells.slice(1).map((cell) => cell.replace(/^'/, '')),
  });
  const noted = restored(first as CsvRow);
  const header = { ...noted, cells: noted.cells.map((cell) => cell.replace(NOTE, '')) };
  return {
    rows: [header, ...rest.map(restored)].filter(({ cells }) => cells.some(Boolean)),
    hasHeader: header.cells.some(Boolean),
    traits: noted.cells.map((cell) => (NOTE.exec(cell)?.[1]?.split(', ') ?? []) as Trait[]),
  };
}
