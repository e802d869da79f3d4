import { BadInputError } from '@thornbill/model';
import { plainSpelling } from './cell-text.js';
import { type ReadColumn, traitsOf } from './cell-values.js';
import { findHeader, guessHeader, usualWidth } from './csv-header.js';
import { bestDelimiter, type CsvRow, csvText, MAX_TITLE_ROWS, parseRows } from './csv-rows.js';
import { dataRows } from './data-rows.js';
import { delimiterOfFailed, restoreFailed } from './failed-rows.js';
import { guessColumns, namesColumns, namesFields } from './headings.js';
import {
  type Importable,
  type Mapping,
  MAX_COLUMNS,
  type PreviewRequest,
} from './import-request.js';

/** A file as the import understands it. */
export interface Sheet {
  /** With all that was found or guessed. */
  readonly mapping: Mapping;
  readonly columns: readonly ReadColumn[];
  /** Empty without a header. */
  readonly headings: readonly string[];
  readonly rows: readonly CsvRow[];
}

type Given = PreviewRequest['mapping'];

export async function readSheet(
  file: string,
  given: Given,
  entityType: Importable,
): Promise<Sheet> {
  const { text, named } = csvText(file, given.delimiter ?? undefined);
  const ofFailed = delimiterOfFailed(text);
  const delimiter = named ?? ofFailed ?? delimiterOf(text, given);
  const parsed = await parseRows(text, delimiter);
  const failed = ofFailed === undefined ? undefined : restoreFailed(parsed);
  const all = failed?.rows ?? parsed;

  const headerAt = failed ? (failed.hasHeader ? 0 : -1) : headerIndex(all, given);
  // A header whose quotes are wrong has taken in other rows, and is reported as one of them.
  const header = all[headerAt]?.problem ? undefined : all[headerAt];
  const below = all.slice(header ? headerAt + 1 : Math.max(headerAt, 0));
  const headings = header?.cells ?? [];
  const columns =
    given.columns ?? guessColumns(padded(headings, below), firstFilled(all), entityType);
  const mapping = { ...given, columns, delimiter, header: header !== undefined };
  const headerLine = header?.line ?? null;

  const rows = await dataRows(below, header, given.columns ? mapping : { ...mapping, headerLine });
  const traits = await traitsOf(rows, columns, delimiter);
  return {
    mapping: { ...mapping, headerLine },
    columns: columns.map((column, at) => ({
      ...column,
      traits: (failed?.traits[at]?.length ? failed.traits[at] : traits[at]) ?? [],
    })),
    headings,
    rows,
  };
}

function delimiterOf(text: string, { columns, delimiter }: Given): string {
  if (!columns) return delimiter ?? bestDelimiter(text, ';', namesFields);
  if (columns.length < 2) return delimiter ?? ',';
  return bestDelimiter(text, delimiter ?? ',', namesColumns(columns));
}

function headerIndex(rows: readonly CsvRow[], { columns, header, headerLine }: Given): number {
  if (header === false) return -1;
  if (headerLine) {
    const at = rows.findIndex(({ line }) => line >= headerLine);
    if (at < 0) throw new BadInputError(`The file ends before line ${headerLine}`);
    return at;
  }
  if (columns) return findHeader(rows, columns.length, namesColumns(columns));
  const guessed = guessHeader(rows);
  return header ? Math.max(guessed, 0) : guessed;
}

/** A sheet may start with empty columns. */
function firstFilled(rows: readonly CsvRow[]): number {
  return Math.min(...rows.slice(0, MAX_TITLE_ROWS).map(({ cells }) => cells.findIndex(Boolean)));
}

/** A heading for each column, named or not. Rows wider than a header without gaps have shifted. */
function padded(headings: readonly string[], rows: readonly CsvRow[]): string[] {
  const named = headings.findLastIndex(Boolean) + 1;
  const length = Math.max(named, Math.min(usualWidth(rows), headings.length || Infinity));
  if (length > MAX_COLUMNS)
    throw new BadInputError(`A file may have at most ${MAX_COLUMNS} columns`);
  return Array.from({ length }, (_, at) => plainSpelling(headings[at] ?? ''));
}
