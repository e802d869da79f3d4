// From ThingsBoard's grids to whole places that do not overlap.
import type { Members } from '../json.js';
import { MAX_COLUMNS, MAX_ROWS, type Place, type Widget } from '../widget.js';
import { at, clamp, entries, number } from './read.js';

const STOCK_COLUMNS = 24;
const STOCK_PHONE_ROW_PX = 70;

export interface Spot {
  readonly widgetId: string;
  /** Its `y` may be past the last row. */
  readonly place: Place;
  readonly phone: Widget['phone'];
}

/** The layouts stand side by side, and are equally wide. */
export function arrange(
  layouts: Members[],
  widgets: ReadonlyMap<string, Members>,
): { columns: number; spots: Spot[] } {
  const grids = layouts
    .map((layout) => gridOf(layout, widgets))
    .filter(({ spots }, index) => index === 0 || spots.length > 0);
  const width = Math.min(
    Math.max(...grids.map(({ columns }) => columns)),
    Math.floor(MAX_COLUMNS / grids.length),
  );
  const spots = grids.flatMap((grid, index) =>
    grid.spots.map((spot) => {
      const place = rounded(spot.place, width / grid.columns, width);
      return { ...spot, place: { ...place, x: place.x + index * width } };
    }),
  );
  const columns = width * grids.length;
  return { columns, spots: pushedApart(spots, columns) };
}

function gridOf(
  layout: Members,
  widgets: ReadonlyMap<string, Members>,
): { columns: number; spots: Spot[] } {
  const grid = at(layout, 'gridSettings');
  const rowPx = number(grid.mobileRowHeight) ?? STOCK_PHONE_ROW_PX;
  const spots = entries(layout.widgets).flatMap(([widgetId, own]) => {
    const widget = widgets.get(widgetId);
    if (!widget) return [];
    const config = at(widget, 'config');
    const read = (name: string): unknown => own[name] ?? config[name] ?? widget[name];
    if (read('mobileHide') === true && read('desktopHide') === true) return [];
    const size = (name: string, usual: number): number =>
      clamp(number(read(name)) ?? usual, 0, 10 * MAX_COLUMNS);
    const place = {
      x: size('col', 0),
      y: size('row', 0),
      w: size('sizeX', 8),
      h: size('sizeY', 6),
    };
    return [{ widgetId, place, phone: phoneOf(read, rowPx) }];
  });
  // ThingsBoard's grid grows to hold a widget that sticks out.
  const least = Math.max(1, number(grid.minColumns) ?? number(grid.columns) ?? STOCK_COLUMNS);
  const columns = spots.reduce((most, { place }) => Math.max(most, place.x + place.w), least);
  return { columns: Math.round(columns), spots };
}

function phoneOf(read: (name: string) => unknown, rowPx: number): Widget['phone'] {
  const rows = number(read('mobileHeight'));
  const phone: Widget['phone'] = {
    order: number(read('mobileOrder')),
    heightPx: rows ? clamp(rows * rowPx, 40, 4000) : undefined,
  };
  if (read('mobileHide') === true) phone.shown = 'never';
  if (read('desktopHide') === true) phone.shown = 'only';
  return (phone.order ?? phone.heightPx ?? phone.shown) === undefined ? undefined : phone;
}

/** Edges are rounded, and not sizes, so that neighbours still touch. */
function rounded({ x, y, w, h }: Place, scale: number, columns: number): Place {
  const edge = (value: number): number => Math.round(value * scale);
  const left = Math.min(edge(x), columns - 1);
  return {
    x: left,
    y: Math.min(edge(y), MAX_ROWS),
    w: clamp(edge(x + w) - left, 1, columns - left),
    h: clamp(edge(y + h) - edge(y), 1, MAX_ROWS),
  };
}

/** In reading order, each moves down until it is clear of those before it. */
function pushedApart(spots: Spot[], columns: number): Spot[] {
  const bottoms = new Array<number>(columns).fill(0);
  return spots
    .toSorted((a, b) => a.place.y - b.place.y || a.place.x - b.place.x)
    .map((spot) => {
      const { x, w, h } = spot.place;
      const y = Math.max(spot.place.y, ...bottoms.slice(x, x + w));
      bottoms.fill(y + h, x, x + w);
      return { ...spot, place: { x, y, w, h } };
    });
}
