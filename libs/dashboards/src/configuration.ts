// A dashboard's stored form. The API takes any JSON for it, so nothing in it is trusted.
import type * as z from 'zod';
import {
  type Dashboard,
  FORMAT,
  frame,
  freePlace,
  stateOf,
  type Translation,
} from './dashboard.js';
import { type Members, membersOf, withoutNulls } from './json.js';
import type { Source } from './source.js';
import { isThingsBoard, translate } from './thingsboard/translate.js';
import { MAX_WIDGETS, place, type Widget, WIDGET_SCHEMAS, type WidgetType } from './widget.js';

/** A configuration that cannot be shown, and must be left as it is. */
export interface Unreadable {
  readonly cause: string;
}

/** Reads our own format, and translates ThingsBoard's. */
export function readConfiguration(configuration: unknown): Translation | Unreadable {
  const members = membersOf(configuration);
  if (Object.keys(membersOf(members.widgets)).length > MAX_WIDGETS)
    return { cause: `It has more than ${MAX_WIDGETS} widgets.` };
  if (members.format === undefined && isThingsBoard(members)) {
    const { dashboard, omissions } = translate(members);
    const read = readOwn({ ...dashboard, original: members });
    return typeof read === 'string' ? { cause: read } : { dashboard: read, omissions };
  }
  if (members.format !== FORMAT && Object.keys(members).length > 0)
    return { cause: 'Its format is neither ours nor ThingsBoard’s.' };
  const read = readOwn(members);
  return typeof read === 'string' ? { cause: read } : { dashboard: read, omissions: [] };
}

function readOwn({ widgets: stored = [], original, ...members }: Members): Dashboard | string {
  const { data, error } = frame.safeParse(withoutNulls(members));
  if (error) return causeOf(error);
  if (!Array.isArray(stored)) return 'Its widgets must be a list.';
  const widgets: Widget[] = [];
  for (const each of stored) widgets.push(readWidget(each, widgets, data));
  return { ...withoutNulls(members), ...data, original, widgets };
}

/** Members that we do not know are kept. A widget without an id or a place of its own gets them. */
function readWidget(
  stored: unknown,
  earlier: readonly Widget[],
  dashboard: Pick<Dashboard, 'states'>,
): Widget {
  const members = membersOf(withoutNulls(stored));
  const isOwnId = typeof members.id === 'string' && !earlier.some(({ id }) => id === members.id);
  const id = isOwnId ? (members.id as string) : `unnamed-${earlier.length}`;
  const state = typeof members.state === 'string' ? members.state : undefined;
  const home = stateOf(dashboard, state);
  const spot =
    place.safeParse(members.place).data ??
    freePlace(
      earlier.filter((each) => stateOf(dashboard, each.state) === home),
      { w: 4, h: 4 },
      home.columns,
    );
  const read = checkWidget({ ...members, id, place: spot });
  if (typeof read !== 'string') return read;
  const title = typeof members.title === 'string' && members.title ? members.title : 'Widget';
  const malformed = { cause: read, stored };
  return { type: 'unsupported', id, title, state, place: spot, keys: [], malformed };
}

/** The widget, or what is wrong with it. */
export function checkWidget(members: Members): Widget | string {
  const { type } = members;
  if (typeof type !== 'string' || !Object.hasOwn(WIDGET_SCHEMAS, type))
    return `Its type must be one of ${Object.keys(WIDGET_SCHEMAS).join(', ')}.`;
  const { data, error } = WIDGET_SCHEMAS[type as WidgetType].safeParse(members);
  return error ? causeOf(error) : { ...members, ...data, malformed: undefined };
}

function causeOf({ issues: [issue] }: z.ZodError): string {
  return `${issue?.path.join('.') ?? ''}: ${issue?.message ?? ''}.`;
}

export function configurationOf({ widgets, original, ...dashboard }: Dashboard): Members {
  const used = Object.entries(withoutNulls(dashboard)).filter(
    ([, value]) => !Array.isArray(value) || value.length > 0,
  );
  return {
    ...Object.fromEntries(used),
    format: FORMAT,
    widgets: widgets.map((widget) =>
      widget.malformed ? widget.malformed.stored : withPlainKeys(withoutNulls(widget)),
    ),
    original,
  };
}

function withPlainKeys(source: Source): Members {
  const keys = source.keys.map((key) => (Object.keys(key).length === 1 ? key.name : key));
  return { ...source, keys };
}
