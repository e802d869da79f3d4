import * as z from 'zod';
import { alias, filter } from './source.js';
import { timeWindow } from './time-window.js';
import { MAX_COLUMNS, type Place, type Widget } from './widget.js';

export const FORMAT = 'thornbill/1';
export const DEFAULT_COLUMNS = 12;

/** One page of a dashboard. */
const state = z.object({
  id: z.string(),
  /** It may hold `${entityName}` and `${entityLabel}`, or `${<parameter>:entityName}`. */
  name: z.string().default(''),
  columns: z.int().min(1).max(MAX_COLUMNS).optional(),
  /** By default, rows have a fixed height. They can be as high as a column is wide, or fill the window. */
  rows: z.enum(['square', 'fill']).optional(),
  /** Widgets do not move up into the room above them. */
  keepsGaps: z.boolean().optional(),
});

/** All of a dashboard but its widgets, which are read one by one. */
export const frame = z.object({
  ...timeWindow.shape,
  aliases: z.array(alias).default([]),
  filters: z.array(filter).default([]),
  /** It opens with the first. */
  states: z.array(state).default([]),
  /** The document that it was translated from, kept once an edit has been saved. */
  original: z.unknown().optional(),
});

export type State = z.output<typeof state>;
export type Dashboard = z.output<typeof frame> & { widgets: Widget[] };

/** Something of a translated dashboard that was not carried over. */
export interface Omission {
  /** The title of the widget, or the name of the alias or the state. Empty for the whole dashboard. */
  readonly where: string;
  /** A sentence for the dashboard's owner. */
  readonly what: string;
}

export interface Translation {
  readonly dashboard: Dashboard;
  readonly omissions: readonly Omission[];
}

const ONLY_STATE: State = { id: 'default', name: '' };

/** The state of that id, or else the first. */
export function stateOf({ states }: Pick<Dashboard, 'states'>, id?: string): State {
  return states.find((each) => each.id === id) ?? states[0] ?? ONLY_STATE;
}

export function widgetsIn(dashboard: Dashboard, { id }: State): Widget[] {
  return dashboard.widgets.filter((widget) => stateOf(dashboard, widget.state).id === id);
}

/** The first gap, in reading order, that the size fits. */
export function freePlace(
  widgets: readonly Widget[],
  size: Pick<Place, 'w' | 'h'>,
  columns = DEFAULT_COLUMNS,
): Place {
  const [w, h] = [Math.min(size.w, columns), size.h];
  const tops = new Set([0, ...widgets.map(({ place }) => place.y + place.h)]);
  for (const y of [...tops].sort((a, b) => a - b)) {
    const taken = widgets
      .map(({ place }) => place)
      .filter((place) => y < place.y + place.h && place.y < y + h)
      .sort((a, b) => a.x - b.x);
    let x = 0;
    for (const place of taken) if (place.x < x + w) x = Math.max(x, place.x + place.w);
    if (x + w <= columns) return { x, y, w, h };
  }
  return { x: 0, y: 0, w, h };
}

/** The first keeps its place. The others move down only as far as they must, so that gaps stay. */
export function withoutOverlaps(widgets: readonly Widget[]): Widget[] {
  const inTurn = [
    ...widgets.slice(0, 1),
    ...widgets.slice(1).sort((a, b) => a.place.y - b.place.y),
  ];
  const places = new Map<Widget, Place>();
  for (const widget of inTurn) {
    const { x, w, h } = widget.place;
    let { y } = widget.place;
    const inColumns = [...places.values()].filter((each) => x < each.x + each.w && each.x < x + w);
    for (const each of inColumns.sort((a, b) => a.y - b.y))
      if (each.y < y + h) y = Math.max(y, each.y + each.h);
    places.set(widget, { x, y, w, h });
  }
  return widgets.map((widget) => ({ ...widget, place: places.get(widget) ?? widget.place }));
}
