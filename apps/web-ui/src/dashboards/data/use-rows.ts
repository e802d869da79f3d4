import { useQuery } from '@tanstack/react-query';
import { type Key, type Source, sourcesOf, type Widget } from '@thornbill/dashboards';
import { useMemo } from 'react';
import { isLiveRange } from '../../charts/range.js';
import { type EntityFrame, type FoundEntity, isPresent } from '../../live/entity-data.js';
import type { Command } from '../../live/socket.js';
import { type Live, useLiveEach } from '../../live/use-live.js';
import { useFunctions } from '../sandbox/functions.js';
import { useWindow } from '../view/view.js';
import {
  alarmCriteriaOf,
  completed,
  isCount,
  type QueryKey,
  queryKeyOf,
  queryKeysOf,
} from './keys.js';
import { argumentOf, type Cell, inOrder, type Row, withResult } from './rows.js';
import { NAME, NAME_FIELDS, namedOf, type Selection, useSelections } from './selection.js';
import { fetchTotals, totalsIn, withTotals } from './totals.js';

const TOTALS_REFRESH_MS = 15_000;

export interface Link {
  /** Of each source. */
  readonly pageSize: number;
  readonly page?: number;
  readonly textSearch?: string;
  /** By default, by name. */
  readonly sortOrder?: { key: QueryKey; direction: 'ASC' | 'DESC' } | undefined;
}

export interface Rows {
  readonly rows: readonly Row[];
  /** On all pages. */
  readonly total: number;
  readonly pages: number;
  readonly selections: readonly Selection[];
}

/** One subscription's state. It is changed in place, since a fleet sends many frames. */
class Found {
  entities = new Map<string, FoundEntity>();
  total = 0;
  pages = 0;
}

function fold(
  found = new Found(),
  { data, update, count }: EntityFrame & { count?: number },
): Found {
  if (count !== undefined) found.total = count;
  if (data) {
    found.entities = new Map(data.data.map((entity) => [entity.entityId.id, entity]));
    [found.total, found.pages] = [data.totalElements, data.totalPages];
  }
  for (const { entityId, latest } of update ?? []) {
    const held = found.entities.get(entityId.id)?.latest ?? {};
    for (const [type, values] of Object.entries(latest ?? {}))
      held[type] = { ...held[type], ...values };
  }
  return found;
}

/** What one subscription is for: a source's entities, or one of its counts. */
interface Part {
  readonly source: number;
  readonly count?: Key;
  readonly command: Command;
}

/** A source that counts several entities gives one row, and not one for each. */
export function isListed({ keys }: Source, { entityFilter }: Selection): boolean {
  return (
    entityFilter !== undefined && (entityFilter.type === 'singleEntity' || !keys.some(isCount))
  );
}

function partsOf(source: Source, index: number, selection: Selection, link: Link): Part[] {
  const { entityFilter, keyFilters, lack } = selection;
  if (lack) return [];
  const counts = source.keys.filter(isCount).flatMap((count): Part | [] => {
    const query = { entityFilter, keyFilters };
    if (count.type === 'alarmCount') {
      const command = {
        type: 'ALARM_COUNT',
        query: { ...query, ...alarmCriteriaOf(source) },
      } as const;
      return { source: index, count, command };
    }
    return entityFilter ? { source: index, count, command: { type: 'ENTITY_COUNT', query } } : [];
  });
  if (!isListed(source, selection)) return counts;
  const { entityFields, latestValues } = queryKeysOf(source.keys.filter((key) => !key.aggregation));
  const query = {
    entityFilter,
    keyFilters,
    entityFields: [...NAME_FIELDS, ...entityFields],
    latestValues,
    pageLink: { ...link, sortOrder: link.sortOrder ?? { key: NAME }, dynamic: true },
  };
  const latestCmd = latestValues.length > 0 ? { keys: latestValues } : undefined;
  return [...counts, { source: index, command: { type: 'ENTITY_DATA', query, latestCmd } }];
}

export function cellOf(key: Key, latest: FoundEntity['latest'] | undefined): Cell {
  const value = latest?.[queryKeyOf(key).type]?.[key.name];
  const isKnown = isPresent(value) && (key.type !== 'field' || value.value !== '');
  return isKnown ? { key, ts: value.ts, text: value.value } : { key };
}

function rowsOf(widget: Widget, parts: readonly Part[], found: readonly Found[]): Row[] {
  return sourcesOf(widget).flatMap((source, index): Row[] => {
    const own = parts.flatMap((part, at) => (part.source === index ? [{ ...part, at }] : []));
    const counts = own.filter(({ count }) => count);
    const keys = source.keys.map((key) => completed(key, widget));
    const cellsOf = (entity?: FoundEntity): Cell[] =>
      keys.map((key, place) => {
        const counted = counts.find(({ count }) => count === source.keys[place]);
        return counted
          ? { key, text: String(found[counted.at]?.total) }
          : cellOf(key, entity?.latest);
      });
    const listing = own.find(({ count }) => !count);
    const entities = [...((listing && found[listing.at])?.entities.values() ?? [])];
    if (entities.length === 0 && counts.length > 0)
      return [{ id: `${index}`, source: index, name: '', label: '', cells: cellsOf() }];
    return entities.map((entity) => ({
      ...namedOf(entity),
      id: `${index} ${entity.entityId.id}`,
      source: index,
      cells: cellsOf(entity),
    }));
  });
}

function sorted(rows: Row[], { sortOrder }: Link): Row[] {
  if (!sortOrder || sortOrder.key.type === 'ENTITY_FIELD') return rows;
  const { key: by, direction } = sortOrder;
  return inOrder(rows, (key) => key.name === by.key && queryKeyOf(key).type === by.type, direction);
}

/** A page of the widget's entities, with live values. */
export function useRows(widget: Widget, link: Link): Live<Rows> {
  const selected = useSelections(widget);
  const selections = selected.data;
  const parts = selections?.flatMap((selection, index) =>
    partsOf(sourcesOf(widget)[index] as Source, index, selection, link),
  );
  const { data: found, error } = useLiveEach(parts?.map(({ command }) => command) ?? null, fold);
  // The parts are those that `found` answers.
  // eslint-disable-next-line react-hooks/exhaustive-deps
  const latest = useMemo(() => found && sorted(rowsOf(widget, parts ?? [], found), link), [found]);
  const totalled = useTotals(widget, latest ?? []);
  const rows = useTransformed(totalled.data ?? []);
  if (!found || !selections || !totalled.data)
    return { error: selected.error ?? error ?? totalled.error };
  const listings = found.filter((_, at) => !parts?.[at]?.count);
  const total = listings.reduce((sum, each) => sum + each.total, 0);
  const pages = Math.max(0, ...listings.map((each) => each.pages));
  return { data: { rows, total: Math.max(total, rows.length), pages, selections } };
}

/** Fills in the keys that stand for a figure of the whole time window. */
function useTotals(widget: Widget, rows: readonly Row[]): Live<readonly Row[]> {
  const { range } = useWindow(widget);
  const wanted = totalsIn(rows);
  const { data, error } = useQuery({
    queryKey: ['totals', wanted, range],
    queryFn: () => fetchTotals(wanted, range),
    refetchInterval: isLiveRange(range) && TOTALS_REFRESH_MS,
    enabled: wanted.length > 0,
  });
  if (wanted.length === 0) return { data: rows };
  return data ? { data: withTotals(rows, data) } : { error: error ?? undefined };
}

/** Runs each key's `transform` on the values that there are. One that fails leaves no value. */
export function useTransformed<Each extends Row>(rows: readonly Each[]): readonly Each[] {
  const functions = useFunctions();
  if (!rows.some(({ cells }) => cells.some(({ key }) => key.transform))) return rows;
  const results = new Map(
    [...Map.groupBy(rows, ({ source }) => source)].map(([source, own]) => [
      source,
      own[0]?.cells.map(({ key }, place) =>
        functions.each(`transform ${source} ${place}`, key.transform, () =>
          own.flatMap(({ id, cells }) => {
            const { ts: time = 0, text } = cells[place] ?? {};
            const value = argumentOf(text);
            const args = { time, value, prevValue: value, timePrev: time, prevOrigValue: value };
            return text === undefined ? [] : [[id, args] as const];
          }),
        ),
      ),
    ]),
  );
  return rows.map((row) => ({
    ...row,
    cells: row.cells.map((cell, place) =>
      cell.key.transform ? withResult(cell, results.get(row.source)?.[place]?.get(row.id)) : cell,
    ),
  }));
}
