// A dashboard's stored form. The API takes any JSON for it, so nothing in it is trusted.
import { COLUMNS, freePlace, KINDS, MAX_ROWS, type Place, type Widget } from './widget-model.js';

type Members = Record<string, unknown>;

const FORMAT = 'thornbill/1';
const BLANK = {
  type: 'value',
  title: '',
  entityType: 'DEVICE',
  keys: [],
} satisfies Partial<Widget>;

/** Undefined for a dashboard in another format, which must be left as it is. */
export function widgetsOf(configuration: Members | null | undefined): Widget[] | undefined {
  if (Object.keys(configuration ?? {}).length === 0) return [];
  const { format, widgets: stored } = membersOf(configuration);
  if (format !== FORMAT || !Array.isArray(stored)) return undefined;
  const widgets: Widget[] = [];
  for (const each of stored) widgets.push(widgetOf(each, widgets));
  return widgets;
}

export function configurationOf(widgets: readonly Widget[]): Members {
  return {
    format: FORMAT,
    widgets: widgets.map((widget) => (widget.malformed ? widget.malformed.stored : widget)),
  };
}

function widgetOf(stored: unknown, earlier: readonly Widget[]): Widget {
  const members = membersOf(stored);
  const isOwnId = typeof members.id === 'string' && !earlier.some(({ id }) => id === members.id);
  const id = isOwnId ? (members.id as string) : `unnamed-${earlier.length}`;
  const place = isPlace(members.place) ? members.place : freePlace(earlier, { w: 4, h: 4 });
  const cause = faultOf(members);
  if (cause === undefined) return { ...BLANK, ...members, id, place };
  const title = typeof members.title === 'string' && members.title ? members.title : 'Widget';
  return { ...BLANK, id, place, title, malformed: { cause, stored } };
}

function faultOf({
  type,
  title = '',
  keys = [],
  entityType = 'DEVICE',
}: Members): string | undefined {
  if (typeof type !== 'string' || !Object.hasOwn(KINDS, type))
    return `Its type must be one of ${Object.keys(KINDS).join(', ')}.`;
  if (typeof title !== 'string') return 'Its title must be a text.';
  if (!Array.isArray(keys) || keys.some((key) => typeof key !== 'string'))
    return 'Its keys must be a list of texts.';
  if (entityType !== 'DEVICE' && entityType !== 'ASSET')
    return 'Its entityType must be DEVICE or ASSET.';
  return undefined;
}

function isPlace(place: unknown): place is Place {
  const { x, y, w, h } = membersOf(place);
  const isIn = (value: unknown, least: number, most: number): boolean =>
    Number.isInteger(value) && (value as number) >= least && (value as number) <= most;
  return (
    isIn(x, 0, COLUMNS - 1) && isIn(w, 1, COLUMNS) && isIn(y, 0, MAX_ROWS) && isIn(h, 1, MAX_ROWS)
  );
}

function membersOf(value: unknown): Members {
  return typeof value === 'object' && value !== null ? (value as Members) : {};
}
