// A widget's data as CSV: all of it, not only the page on screen, and as it is stored.
import { type Key, sourcesOf, type Widget } from '@thornbill/dashboards';
import { FORMULA } from '@thornbill/model/spreadsheet-formula';
import { api } from '../../api/client.js';
import type { Page } from '../../api/operations.js';
import { Buckets, spanOf } from '../../charts/range.js';
import { bucketsFor } from '../../charts/chart.js';
import { saveFile } from '../../ui/index.js';
import type { Window } from '../view/view.js';
import { alarmKeysOf, isTime, readAlarms } from './alarms.js';
import { isCount, labelOf, queryKeysOf, typeOf } from './keys.js';
import type { Cell } from './rows.js';
import { NAME, namedOf, type Selection } from './selection.js';
import { cellOf } from './use-rows.js';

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

export async function exportLatest({ widget, name, selections }: Export): Promise<void> {
  const sources = sourcesOf(widget).map(({ keys }) => keys.filter((key) => !isCount(key)));
  const headings = [...new Set(sources.flat().map((key) => labelOf(key) || key.name))];
  const rows: unknown[][] = [['Entity', ...headings]];
  for (const [index, { entityFilter, keyFilters }] of selections.entries()) {
    if (!entityFilter) continue;
    const keys = sources[index] ?? [];
    const { entityFields, latestValues } = queryKeysOf(keys);
    const query = { entityFilter, keyFilters, latestValues, entityFields: [NAME, ...entityFields] };
    const found = await allOf((page) =>
      api.post(
        '/api/entitiesQuery/find',
        {},
        { ...query, pageLink: { page, pageSize: PAGE_SIZE, sortOrder: { key: NAME } } },
      ),
    );
    const columns = headings.map((each) => keys.find((key) => (labelOf(key) || key.name) === each));
    for (const entity of found)
      rows.push([
        namedOf(entity).name,
        ...columns.map((key) => key && csvCellOf(cellOf(key, entity.latest))),
      ]);
  }
  await saveCsv(name, rows);
}

export async function exportAlarms({ widget, name, selections, window }: Export): Promise<void> {
  const [selection = {}] = selections;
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
  const buckets = new Buckets(span, bucketsFor(widget.type === 'bar' ? 'bar' : 'line'));
  const aggregate = aggregation !== 'AUTO' &&
    aggregation !== 'NONE' && {
      agg: aggregation,
      asNumbers: true,
      interval: Math.max(
        intervalMs ?? buckets.intervalMs,
        Math.ceil((span.to - span.from) / 10_000),
      ),
      timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    };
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
