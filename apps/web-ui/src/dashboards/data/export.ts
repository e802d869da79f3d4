// A widget's data as CSV: all of it, not only the page on screen, and as it is stored.
import { type Key, type Source, sourcesOf, type Widget } from '@thornbill/dashboards';
import { FORMULA } from '@thornbill/model/spreadsheet-formula';
import { api } from '../../api/client.js';
import type { Page } from '../../api/operations.js';
import { Buckets, spanOf } from '../../charts/range.js';
import { bucketsFor } from '../../charts/chart.js';
import type { FoundEntity } from '../../live/entity-data.js';
import { DAY_MS, saveFile } from '../../ui/index.js';
import type { Window } from '../view/view.js';
import { alarmKeysOf, isTime, readAlarms } from './alarms.js';
import { alarmCriteriaOf, columnOf, isCount, labelOf, queryKeysOf, typeOf } from './keys.js';
import type { Cell, Row } from './rows.js';
import { NAME, namedOf, type Selection } from './selection.js';
import { fetchTotals, totalsIn, withTotals } from './totals.js';
import { cellOf, isListed } from './use-rows.js';

const PAGE_SIZE = 1000;

export interface Export {
  readonly widget: Widget;
  readonly name: string;
  readonly selections: readonly Selection[];
  readonly window: Window;
}

async function allOf<Item>(read: (page: number) => Promise<Page<Item>>): Promise<Item[]> {
  const items: Item[] = [];
  for (let page = 0, hasNext = true; hasNext; page++) {
    const found = await read(page);
    items.push(...found.data);
    hasNext = found.hasNext;
  }
  return items;
}

function csvCellOf({ key, text }: Cell): string | undefined {
  return isTime(key) && text ? new Date(Number(text)).toJSON() : text;
}

async function saveCsv(name: string, rows: unknown[][]): Promise<void> {
  const { default: Papa } = await import('papaparse');
  const text = Papa.BYTE_ORDER_MARK + Papa.unparse(rows, { escapeFormulae: FORMULA });
  saveFile(`${name}.csv`, new Blob([text, '\r\n'], { type: 'text/csv' }));
}

export async function exportLatest({ widget, name, selections, window }: Export): Promise<void> {
  const sources = sourcesOf(widget);
  const rows: Pick<Row, 'name' | 'entity' | 'cells'>[] = [];
  for (const [index, selection] of selections.entries()) {
    const source = sources[index] as Source;
    if (selection.lack) continue;
    const counts = await Promise.all(
      source.keys.filter(isCount).map((key) => readCount(key, source, selection)),
    );
    if (isListed(source, selection))
      for (const entity of await readEntities(source, selection)) {
        const values = source.keys.filter((key) => !isCount(key));
        const cells = [...counts, ...values.map((key) => cellOf(key, entity.latest))];
        rows.push({ ...namedOf(entity), cells });
      }
    else if (counts.length > 0) rows.push({ name: '', cells: counts });
  }
  const columns = [
    ...new Map(sources.flatMap(({ keys }) => keys.map((key) => [columnOf(key), key] as const))),
  ];
  const totalled = withTotals(rows, await fetchTotals(totalsIn(rows), window.range));
  await saveCsv(name, [
    ['Entity', ...columns.map(([, key]) => labelOf(key) || key.name)],
    ...totalled.map((row) => {
      const texts = new Map(row.cells.map((cell) => [columnOf(cell.key), csvCellOf(cell)]));
      return [row.name, ...columns.map(([column]) => texts.get(column))];
    }),
  ]);
}

async function readEntities(
  { keys }: Source,
  { entityFilter, keyFilters }: Selection,
): Promise<FoundEntity[]> {
  if (!entityFilter) return [];
  const { entityFields, latestValues } = queryKeysOf(keys);
  const query = { entityFilter, keyFilters, latestValues, entityFields: [NAME, ...entityFields] };
  return allOf((page) =>
    api.post(
      '/api/entitiesQuery/find',
      {},
      { ...query, pageLink: { page, pageSize: PAGE_SIZE, sortOrder: { key: NAME } } },
    ),
  );
}

async function readCount(
  key: Key,
  source: Source,
  { entityFilter, keyFilters }: Selection,
): Promise<Cell> {
  const count =
    key.type === 'alarmCount'
      ? await api.post(
          '/api/alarmsQuery/count',
          {},
          { entityFilter, keyFilters, ...alarmCriteriaOf(source) },
        )
      : entityFilter &&
        (await api.post('/api/entitiesQuery/count', {}, { entityFilter, keyFilters }));
  return { key, text: count?.toString() };
}

export async function exportAlarms({ widget, name, selections, window }: Export): Promise<void> {
  const [selection = {}] = selections;
  // Without a filter, the query would give the alarms of all entities.
  if (selection.lack) throw new Error(`${selection.lack}.`);
  const found = await allOf((page) =>
    readAlarms(widget as Widget<'alarms'>, selection, window.range, { page, pageSize: PAGE_SIZE }),
  );
  const headings = alarmKeysOf(widget).map((key) => labelOf(key));
  await saveCsv(name, [headings, ...found.map(({ cells }) => cells.map(csvCellOf))]);
}

/** The server writes it: a file for each source. */
export async function exportHistory({ widget, name, selections, window }: Export): Promise<void> {
  const { range, aggregation, intervalMs } = window;
  const span = spanOf(range, Date.now());
  const interval = Math.max(
    intervalMs ?? new Buckets(span, bucketsFor(widget.type === 'bar' ? 'bar' : 'line')).intervalMs,
    Math.ceil((span.to - span.from) / 10_000),
  );
  // As on screen, buckets start at round local times, and a day's at midnight.
  const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const buckets =
    interval === DAY_MS
      ? { intervalType: 'DAY', timeZone }
      : {
          interval,
          timeZone,
          ...(typeof range === 'string' && {
            startTs: new Buckets(span, Infinity, undefined, interval).whole.from,
          }),
        };
  const aggregate = aggregation !== 'AUTO' &&
    aggregation !== 'NONE' && { agg: aggregation, asNumbers: true, ...buckets };
  const isSeries = (key: Key): boolean => typeOf(key) === 'timeseries';
  for (const [index, { entityFilter, keyFilters }] of selections.entries()) {
    const own = sourcesOf(widget)[index]?.keys ?? [];
    const keys = own.filter(isSeries).map((key) => key.name);
    if (!entityFilter || keys.length === 0) continue;
    const query = {
      entityFilter,
      keyFilters,
      keys,
      startTs: span.from,
      endTs: span.to,
      ...aggregate,
    };
    const response = await api.raw(
      'post',
      '/api/timeseriesQuery/export',
      {},
      JSON.stringify(query),
    );
    saveFile(`${name}${index > 0 ? ` ${index + 1}` : ''}.csv`, await response.blob());
  }
}
