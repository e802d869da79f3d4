import { JsonText, type Value, valueToJson } from '@thornbill/model';
import type { SeriesRow } from '@thornbill/telemetry';
import Papa from 'papaparse';

/** Unlike Papa Parse's own test, it sees past leading spaces and spares negative numbers. */
const FORMULA = /^(?!-[\d.]+(?:e-\d+)?$)(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/;

type Pages = AsyncIterable<readonly SeriesRow[]>;

/** A row per timestamp and a column per key. The byte-order mark tells spreadsheets that it is UTF-8. */
export async function* csvOf(
  keys: readonly string[],
  pages: Pages,
  delimiter: string,
): AsyncGenerator<string> {
  const lines = (rows: unknown[][]): string =>
    `${Papa.unparse(rows, { delimiter, escapeFormulae: FORMULA, quotes: (cell) => typeof cell === 'string' })}\r\n`;
  yield Papa.BYTE_ORDER_MARK + lines([['ts', 'time', ...keys]]);
  for await (const rows of pages) {
    yield lines(rows.map(({ ts, values }) => [ts, new Date(ts).toJSON(), ...values.map(cellOf)]));
  }
}

/** Only text is a string, and so quoted. A whole double keeps its `.0`. */
function cellOf(value: Value | undefined): unknown {
  if (value instanceof JsonText) return value.text;
  return typeof value === 'number' ? { toString: () => valueToJson(value) } : value;
}

/** Each line is a valid upload: `{"ts": …, "values": {…}}`. */
export async function* jsonLinesOf(keys: readonly string[], pages: Pages): AsyncGenerator<string> {
  const names = keys.map((key) => JSON.stringify(key));
  const lineOf = ({ ts, values }: SeriesRow): string => {
    const members = names.flatMap((name, column) => {
      const value = values[column];
      return value === undefined ? [] : [`${name}:${valueToJson(value)}`];
    });
    return `{"ts":${ts},"values":{${members.join()}}}\n`;
  };
  for await (const rows of pages) yield rows.map(lineOf).join('');
}
