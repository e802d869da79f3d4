import { type EntityId, JsonText, type Value, valueToJson } from '@thornbill/model';
import { FORMULA } from '@thornbill/model/spreadsheet-formula';
import { bucketAt, localTime, type SeriesRow } from '@thornbill/telemetry';
import Papa from 'papaparse';

export interface NamedEntity {
  readonly entityId: EntityId;
  readonly name: string;
}

export interface ExportPage {
  readonly entity?: NamedEntity | undefined;
  readonly rows: readonly SeriesRow[];
}

export interface Layout {
  readonly keys: readonly string[];
  /** Whether the pages name their entities. */
  readonly hasEntities: boolean;
  /** Set if each row is a bucket. */
  readonly bounds: readonly number[] | undefined;
  readonly timeZone: string | undefined;
}

type Pages = AsyncIterable<ExportPage>;

/** A row per timestamp and a column per key. The byte-order mark tells spreadsheets that it is UTF-8. */
export async function* csvOf(
  { keys, hasEntities, bounds, timeZone }: Layout,
  pages: Pages,
  delimiter: string,
): AsyncGenerator<string> {
  const lines = (rows: unknown[][]): string =>
    `${Papa.unparse(rows, { delimiter, escapeFormulae: FORMULA, quotes: (cell) => typeof cell === 'string' })}\r\n`;
  const localBounds: string[] = [];
  const bucketCells = (ts: number): string[] => {
    if (!bounds) return [];
    const bucket = bucketAt(bounds, ts);
    return [bucket, bucket + 1].map(
      (at) => (localBounds[at] ??= localTime(bounds[at] as number, timeZone)),
    );
  };
  const entityHeadings = hasEntities ? ['entityType', 'entityId', 'entityName'] : [];
  const bucketHeadings = bounds ? ['from', 'to'] : [];
  yield (
    Papa.BYTE_ORDER_MARK + lines([[...entityHeadings, 'ts', 'time', ...bucketHeadings, ...keys]])
  );
  for await (const { entity, rows } of pages) {
    if (rows.length === 0) continue;
    const lead = entity ? [entity.entityId.entityType, entity.entityId.id, entity.name] : [];
    yield lines(
      rows.map(({ ts, values }) => [
        ...lead,
        ts,
        new Date(ts).toJSON(),
        ...bucketCells(ts),
        ...values.map(cellOf),
      ]),
    );
  }
}

/** Only text is a string, and so quoted. A whole double keeps its `.0`. */
function cellOf(value: Value | undefined): unknown {
  if (value instanceof JsonText) return value.text;
  return typeof value === 'number' ? { toString: () => valueToJson(value) } : value;
}

/** Each line is a valid upload: `{"ts": …, "values": {…}}`. */
export async function* jsonLinesOf({ keys, bounds }: Layout, pages: Pages): AsyncGenerator<string> {
  const names = keys.map((key) => JSON.stringify(key));
  const lineOf = (lead: string, { ts, values }: SeriesRow): string => {
    const members = names.flatMap((name, column) => {
      const value = values[column];
      return value === undefined ? [] : [`${name}:${valueToJson(value)}`];
    });
    return `{${lead}"ts":${ts},${bucketMembers(bounds, ts)}"values":{${members.join()}}}\n`;
  };
  for await (const { entity, rows } of pages) {
    const lead = entity
      ? `"entityId":${JSON.stringify(entity.entityId)},"entityName":${JSON.stringify(entity.name)},`
      : '';
    if (rows.length > 0) yield rows.map((row) => lineOf(lead, row)).join('');
  }
}

/** The JSON members, each with its comma, that say which bucket an aggregate is of. */
export function bucketMembers(bounds: readonly number[] | undefined, ts: number): string {
  if (!bounds) return '';
  const bucket = bucketAt(bounds, ts);
  return `"startTs":${bounds[bucket] as number},"endTs":${bounds[bucket + 1] as number},`;
}
