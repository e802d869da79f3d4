// What the cells of an attribute or a time series mean.
import { BadInputError, type Json, JsonNumber, parseUpload, TooLargeError } from '@thornbill/model';
import { type CsvRow, inSteps } from './csv-rows.js';
import { type Column, isKeyed } from './import-request.js';

const MARKS = ['decimal point', 'decimal comma'] as const;
export const TRAITS = [...MARKS, 'unclear mark', 'numbers', 'zeros kept'] as const;

type Mark = (typeof MARKS)[number];

/** What a column's cells together say about one that could be read in two ways. */
export type Trait = (typeof TRAITS)[number];

export interface ReadColumn extends Column {
  readonly traits: readonly Trait[];
}

/** `007` and `+1` are no such numbers, and stay text. */
const NUMBER = /^-?(0|[1-9]\d{0,30})(\.\d{1,30})?([eE][+-]\d{1,2})?$/;
const SPELLINGS: Record<Mark, RegExp> = {
  'decimal point': /^([-−]?)(0|[1-9]\d{0,30}|[1-9]\d{0,2}(?:[,\s'’]\d{3}){1,9})(?:\.(\d{1,30}))?$/,
  'decimal comma': /^([-−]?)(0|[1-9]\d{0,30}|[1-9]\d{0,2}(?:[.\s'’]\d{3}){1,9})(?:,(\d{1,30}))?$/,
};
const COMMA_MAY_GROUP = /^-?[1-9]\d{0,2},\d{3}$/;
const POINT_MAY_GROUP = /^[-−]?[1-9]\d{0,2}\.\d{3}$/;
/** A double keeps the zero of `2.0`, but not those of `1.10` and `007`. */
const LOSES_ZERO = /^(?:\d+\.\d+0|0\d+)$/;
const VERSION_KEY =
  /version|firmware|software|release|revision|(?:^|[^a-z])(?:v|ver|rev|fw|sw|hw|os)$/i;

function literalIn(cell: string, mark: Mark): string | undefined {
  const [, sign, whole, fraction] = SPELLINGS[mark].exec(cell) ?? [];
  return whole && `${sign && '-'}${whole.replace(/\D/g, '')}${fraction ? `.${fraction}` : ''}`;
}

/** Full-width digits, and an accountant's `(3.25)` or `3.25-`, as they are usually written. */
function usualSpelling(cell: string): string {
  return cell
    .replace(/[０-９．，－]/g, (character) => character.normalize('NFKC'))
    .replace(/^\((\d[^()]*)\)$|^(\d[^-]*)-$/, '-$1$2');
}

/** What a column that is marked as numbers takes besides: `+1`, `007`, `.5` and `1e3`. */
function bareSpelling(cell: string): string {
  return usualSpelling(cell)
    .replace(/^\+?(-?)0*(?=\d)/, '$1')
    .replace(/^(-?)(?=[.,]\d)/, '$10')
    .replace(/e(?=\d)/i, 'e+');
}

export function roughNumberIn(cell: string): number | undefined {
  const literal = literalIn(cell, 'decimal point') ?? literalIn(cell, 'decimal comma');
  return literal === undefined ? undefined : Number(literal);
}

class ColumnSurvey {
  readonly marks = new Set<Mark>();
  readonly isOfVersions: boolean;
  /** Even one that may be a list's. */
  hasComma = false;
  private hasText = false;
  private hasQuantity = false;
  private hasGroups = false;
  private hasLostZero = false;
  /** A cell such as `1.250` or `1,250`. */
  private hasTwofold = false;
  private hasTwofoldZero = false;
  private hasUsual = false;
  private hasUnusual = false;

  constructor(
    private readonly column: Column,
    private readonly delimiter: string,
  ) {
    this.isOfVersions = !column.valueType && VERSION_KEY.test(column.key);
  }

  add(written: string): void {
    const cell = this.column.valueType ? bareSpelling(written) : usualSpelling(written);
    const [point, comma] = MARKS.map((mark) => literalIn(cell, mark));
    const isTwofold = point !== comma && point !== undefined && comma !== undefined;
    this.hasTwofold ||= isTwofold;
    if (isTwofold) this.hasTwofoldZero ||= LOSES_ZERO.test(cell);
    else this.hasLostZero ||= LOSES_ZERO.test(cell);
    const literal = point ?? comma;
    if (literal === undefined) {
      this.hasText ||= !NUMBER.test(cell);
      return;
    }
    if (cell === written) this.hasUsual = true;
    else this.hasUnusual = true;
    const [whole = '', decimals = ''] = literal.split('.');
    const isGrouped = !/^\D?\d+$/.test(decimals ? cell.slice(0, -decimals.length - 1) : cell);
    this.hasGroups ||= isGrouped || isTwofold;
    this.hasQuantity ||= literal !== written || whole.startsWith('-') || decimals.length > 3;
    if (decimals && comma === undefined) this.marks.add('decimal point');
    if (!decimals || point !== undefined) return;
    this.hasComma = true;
    // Elsewhere, `1,2` is as likely a list.
    if (isGrouped || expectsCommas(this.column, this.delimiter)) this.marks.add('decimal comma');
  }

  /** Only those that some cell depends on. */
  traits(ofFile: Trait | undefined): Trait[] {
    const marks: Trait[] = [...this.marks].filter(
      (mark) => this.hasGroups || (mark === 'decimal comma' && this.delimiter !== ';'),
    );
    if (ofFile && this.hasTwofold && marks.length === 0) {
      if (this.isOfVersions) return ['zeros kept'];
      marks.push(ofFile);
    }
    const pointIsDecimal = marks.every((mark) => mark === 'decimal point');
    const losesZero = this.hasLostZero || (this.hasTwofoldZero && pointIsDecimal);
    if (this.column.valueType || !(losesZero || (this.hasUnusual && this.hasUsual))) return marks;
    const looksMeasured = this.column.type === 'TIMESERIES' || this.hasQuantity;
    if (looksMeasured && !this.hasText && !this.isOfVersions) return [...marks, 'numbers'];
    return losesZero ? ['zeros kept'] : marks;
  }
}

/** What the file says of `1.250` in a column that shows no decimal mark of its own. */
function markOfFile(surveys: readonly ColumnSurvey[], delimiter: string): Trait | undefined {
  const shows = (mark: Mark): boolean =>
    surveys.some(({ marks, isOfVersions }) => marks.has(mark) && !isOfVersions);
  if (shows('decimal comma') && !shows('decimal point')) return 'decimal comma';
  return delimiter === ';' || surveys.some(({ hasComma }) => hasComma) ? 'unclear mark' : undefined;
}

/** Where spreadsheets put semicolons between cells, the comma is the decimal mark. */
function expectsCommas({ valueType }: Column, delimiter: string): boolean {
  return delimiter === ';' || valueType === 'NUMBER';
}

export async function traitsOf(
  rows: readonly CsvRow[],
  columns: readonly Column[],
  delimiter: string,
): Promise<Trait[][]> {
  const surveys = columns.map((column) =>
    isKeyed(column.type) && column.valueType !== 'TEXT'
      ? new ColumnSurvey(column, delimiter)
      : undefined,
  );
  for await (const step of inSteps(rows))
    for (const { cells, problem } of step)
      if (problem === undefined) cells.forEach((cell, at) => cell && surveys[at]?.add(cell));
  const ofFile = markOfFile(
    surveys.filter((survey) => survey !== undefined),
    delimiter,
  );
  return surveys.map((survey) => survey?.traits(ofFile) ?? []);
}

export function holdsText({ valueType, traits }: ReadColumn): boolean {
  return valueType ? valueType === 'TEXT' : traits.includes('zeros kept');
}

export function valueOf(cell: string, column: ReadColumn, delimiter: string): Json {
  if (column.valueType === 'NUMBER') return markedNumberIn(cell, column, delimiter);
  if (/^(true|false)$/i.test(cell)) return cell.toLowerCase() === 'true';
  const isOfNumbers = column.traits.includes('numbers');
  const literal = numberIn(isOfNumbers ? usualSpelling(cell) : cell, column, delimiter);
  if (literal === undefined) return /^[[{]/.test(cell) ? jsonIn(cell) : cell;
  return new JsonNumber(literal);
}

function markedNumberIn(cell: string, column: ReadColumn, delimiter: string): JsonNumber {
  const bare = bareSpelling(cell);
  const literal = numberIn(bare, column, delimiter) ?? literalIn(bare, 'decimal point');
  if (literal !== undefined) return new JsonNumber(literal);
  throw new BadInputError(
    `${column.key} must be a number, but is ${JSON.stringify(cell.slice(0, 50))}`,
  );
}

function numberIn(cell: string, column: ReadColumn, delimiter: string): string | undefined {
  const marks = MARKS.filter((mark) => column.traits.includes(mark));
  const literals = new Set(marks.flatMap((mark) => literalIn(cell, mark) ?? []));
  if (literals.size === 1) return [...literals][0];
  const mayHaveComma = expectsCommas(column, delimiter);
  const isUnclear =
    (mayHaveComma && COMMA_MAY_GROUP.test(cell)) ||
    (column.traits.includes('unclear mark') && POINT_MAY_GROUP.test(cell));
  if (literals.size > 1 || isUnclear)
    throw new BadInputError(
      `The ${cell.includes(',') ? 'comma' : 'point'} in ${cell} may mark decimals or thousands: add a last 0 to decimals, or write thousands without it`,
    );
  if (NUMBER.test(cell)) return cell;
  return mayHaveComma && cell.includes(',') ? literalIn(cell, 'decimal comma') : undefined;
}

function jsonIn(cell: string): Json {
  try {
    const json = parseUpload(cell);
    // The platform's own parser also takes `[spare]`, which is text.
    JSON.parse(cell);
    return json;
  } catch (error) {
    if (error instanceof TooLargeError) throw error;
    return cell;
  }
}
