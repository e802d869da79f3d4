import { BadInputError } from '@thornbill/model';
import { setImmediate as nextTurn } from 'node:timers/promises';
import Papa from 'papaparse';

export interface CsvRow {
  /** Where the row starts in the file, from 1. */
  readonly line: number;
  readonly cells: readonly string[];
  /** A space follows each delimiter, as in a sentence. */
  readonly isSpaced: boolean;
  readonly followsBlank: boolean;
  /** Set if the row cannot be imported. */
  readonly problem?: string | undefined;
  /** The lines of a row whose quotes are wrong, as its cells mean nothing. */
  readonly brokenText?: string | undefined;
}

export type RowTest = (cells: readonly string[]) => boolean;

export const MAX_TITLE_ROWS = 20;
const USUAL_DELIMITERS = [';', '\t', ',', '|'];
const MAX_LINES = 200_000;
const MAX_DELIMITERS = 4_000_000;
const ROWS_PER_STEP = 1000;
const CHARACTERS_PER_STEP = 200_000;
/** Excel's way to name the delimiter. */
const SEPARATOR_LINE = /^"?sep=([^"\n])"?(?=\n)/i;

/** The file with plain line ends, and the delimiter that it names, if any. */
export function csvText(file: string, delimiter = ','): { text: string; named?: string } {
  if (countOf(file, '\n') >= MAX_LINES || countOf(file, '\r') >= MAX_LINES)
    throw new BadInputError(`A file may have at most ${MAX_LINES} lines`);
  const text = file.replaceAll('\uFEFF', '').replace(/\r\n?/g, '\n');
  const named = SEPARATOR_LINE.exec(text)?.[1];
  const candidates = new Set([named ?? delimiter, ...USUAL_DELIMITERS]);
  if ([...candidates].some((each) => countOf(text, each) > MAX_DELIMITERS))
    throw new BadInputError(`A file may have at most ${MAX_DELIMITERS} delimiters`);
  return { text: text.replace(SEPARATOR_LINE, ''), named };
}

/**
 * Spreadsheets save with the delimiter of their locale, whatever a mapping says. The best one splits
 * the header, or else most rows. The given one wins a tie.
 */
export function bestDelimiter(text: string, given: string, isHeader: RowTest): string {
  const top = text.slice(0, CHARACTERS_PER_STEP);
  const fit = (delimiter: string): number => {
    const rows = Papa.parse<string[]>(top, { delimiter, newline: '\n' })
      .data.filter((cells) => cells.some(Boolean))
      .slice(0, MAX_TITLE_ROWS * 2);
    const split = rows.filter((cells) => cells.length > 1);
    if (split.some(isHeader)) return 1 + split.length / rows.length;
    // A list of names in which a few hold a comma is still one column.
    return split.length * 2 >= rows.length && !rows.some(isHeader) ? split.length / rows.length : 0;
  };
  return USUAL_DELIMITERS.reduce((best, each) => (fit(each) > fit(best) ? each : best), given);
}

/** The rows that are not blank. Other work gets a turn between the steps. */
export async function parseRows(text: string, delimiter: string): Promise<CsvRow[]> {
  const rows: CsvRow[] = [];
  let [line, position, followsBlank, hasMore] = [1, 0, false, true];
  while (hasMore) {
    await nextTurn();
    const [start, firstLine] = [position, line];
    hasMore = false;
    Papa.parse<string[]>(text.slice(start), {
      delimiter,
      newline: '\n',
      // The fast mode splits all the text that is left, at each step.
      fastMode: false,
      step: ({ data, errors, meta }, parser) => {
        const source = text.slice(position, start + meta.cursor);
        const lineBreaks = countOf(source, '\n');
        const cells = data.map((cell) => cell.trim());
        const isSpaced = data.length > 1 && data.every((cell, at) => !at || cell.startsWith(' '));
        const broken = errors.length > 0 && { problem: badQuotes(lineBreaks), brokenText: source };
        const isBlank = !cells.some(Boolean);
        if (!isBlank) rows.push({ line, cells, isSpaced, followsBlank, ...broken });
        [line, position, followsBlank] = [line + lineBreaks, start + meta.cursor, isBlank];
        hasMore = line - firstLine >= ROWS_PER_STEP * 5 || meta.cursor >= CHARACTERS_PER_STEP;
        if (hasMore) parser.abort();
      },
    });
  }
  return rows;
}

/** The rows in slices of little work each, with a turn for other work before each. */
export async function* inSteps(rows: readonly CsvRow[]): AsyncGenerator<CsvRow[]> {
  let slice: CsvRow[] = [];
  let characters = 0;
  for (const [index, row] of rows.entries()) {
    for (const cell of row.cells) characters += cell.length + 1;
    const isFull = slice.push(row) >= ROWS_PER_STEP || characters >= CHARACTERS_PER_STEP;
    if (!isFull && index < rows.length - 1) continue;
    await nextTurn();
    yield slice;
    [slice, characters] = [[], 0];
  }
}

function countOf(text: string, character: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0; at = text.indexOf(character, at + 1)) count++;
  return count;
}

function badQuotes(lineBreaks: number): string {
  const reach = lineBreaks > 1 ? `, and takes in the ${lineBreaks - 1} or more lines after it` : '';
  return `A quoted cell is not closed properly${reach}. Write a quote inside a cell as ""`;
}
