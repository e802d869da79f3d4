import { type Key, type Source, sourcesOf, type Widget } from '@thornbill/dashboards';
import type { Live } from '../../live/use-live.js';
import { completed, isShown, typeOf } from '../data/keys.js';
import type { Row } from '../data/rows.js';
import { type Rows, useRows } from '../data/use-rows.js';

const isSeries = (key: Key): boolean => isShown(key) && typeOf(key) === 'timeseries';

/** For a widget that draws its series from history: its entities, with only its other keys' latest values. */
export function useEntitiesOverTime(widget: Widget, pageSize: number): Live<Rows> {
  const others = (source: Source): Key[] => source.keys.filter((key) => !isSeries(key));
  const moreSources = widget.moreSources?.map((source) => ({ ...source, keys: others(source) }));
  return useRows({ ...widget, keys: others(widget), moreSources }, { pageSize });
}

export function seriesKeysOf(widget: Widget, row: Row): Key[] {
  const keys = row.entity ? (sourcesOf(widget)[row.source]?.keys ?? []) : [];
  return keys.filter(isSeries).map((key) => completed(key, widget));
}
