// The stored settings of each kind of widget.
import * as z from 'zod';
import { action, command } from './action.js';
import { color, functionBody, source } from './source.js';
import { timeWindow } from './time-window.js';

export const MAX_COLUMNS = 1000;
/** Of one widget. */
export const MAX_ROWS = 1000;
/** Of one dashboard. */
export const MAX_WIDGETS = 2000;
/** However widgets are stacked, none starts further down. */
export const MAX_TOP = MAX_WIDGETS * MAX_ROWS;

export const place = z.object({
  x: z.int().min(0).max(MAX_COLUMNS),
  y: z.int().min(0).max(MAX_TOP),
  w: z.int().min(1).max(MAX_COLUMNS),
  h: z.int().min(1).max(MAX_ROWS),
});

/** A widget is its own first source. Without a `range`, it follows the dashboard's time window. */
const common = z.object({
  id: z.string(),
  /** It may hold `${entityName}` and `${entityLabel}`. Without one, the keys' labels stand in. */
  title: z.string().default(''),
  hidesTitle: z.boolean().optional(),
  /** The id of the state that shows it. By default the first. */
  state: z.string().optional(),
  place,
  /** On a phone, widgets stand in one column: by `order`, and else in reading order. */
  phone: z
    .object({
      order: z.number().optional(),
      heightPx: z.number().min(40).max(4000).optional(),
      shown: z.enum(['never', 'only']).optional(),
    })
    .optional(),
  /** Only where they mean something. Otherwise a tile follows the theme. */
  background: color.optional(),
  textColor: color.optional(),
  ...source.shape,
  moreSources: z.array(source).optional(),
  ...timeWindow.shape,
  /** For the keys that have none. */
  unit: z.string().optional(),
  decimals: z.int().min(0).max(15).optional(),
  actions: z.array(action).optional(),
});

const coloring = {
  color: color.optional(),
  /** The first that holds the value counts. It holds `from`, and ends just before `to`. */
  colorRanges: z
    .array(z.object({ from: z.number().optional(), to: z.number().optional(), color }))
    .optional(),
  /** `(value)` gives a colour, and counts before the others. */
  colorFunction: functionBody.optional(),
};

/** By default 0 to 100. */
const scale = { min: z.number().optional(), max: z.number().optional() };

const chart = {
  stacked: z.boolean().optional(),
  hidesLegend: z.boolean().optional(),
  /** What the legend gives for each series. By default its last value, or the total of sums. */
  legendFigures: z.array(z.enum(['last', 'min', 'max', 'avg', 'total'])).optional(),
  axes: z
    .array(
      z.object({
        label: z.string().optional(),
        unit: z.string().optional(),
        right: z.boolean().optional(),
        ...scale,
      }),
    )
    .optional(),
  thresholds: z
    .array(
      z.object({ value: z.number(), color: color.optional(), axis: z.int().min(0).optional() }),
    )
    .optional(),
  /** Colours a line by its value. */
  colorRanges: coloring.colorRanges,
  /** Makes it a chart of states. A reading that equals `reading`, or else `value`, is drawn at `value`. */
  states: z
    .array(z.object({ value: z.number(), label: z.string(), reading: z.string().optional() }))
    .optional(),
};

const table = {
  pageSize: z.int().min(1).max(1000).optional(),
  searchable: z.boolean().optional(),
  /** The name of a key. With a `-` in front, it descends. */
  sortBy: z.string().optional(),
  /** `(entity, ctx)` gives an object of CSS properties. The row is also named `rowData` and `alarm`. */
  rowStyle: functionBody.optional(),
};

/** A control shows its first key, or else the device's answer to `readMethod`. */
const reading = {
  readMethod: z.string().optional(),
  /** JSON text. */
  readParams: z.string().optional(),
  /** `(data)` gives the control's value for what was read. */
  parse: functionBody.optional(),
  /** Shown until something is known. */
  initial: z.union([z.boolean(), z.number()]).optional(),
};

const onOff = {
  ...reading,
  /** The reading that means on. By default `true`, `on` or any number but 0. */
  onWhen: z.string().optional(),
  onLabel: z.string().optional(),
  offLabel: z.string().optional(),
  color: color.optional(),
};

/**
 * Text about an entity, as HTML. `${key}` and `${key:2}` give a value by its key's label or name,
 * `${#0}` by its place, and `${entityName}`, `${entityLabel}` and `${entityType}` the entity's own.
 * The function `(data, dsData, dsIndex)` gives such a text: `data` has the same names as members,
 * and `dsData` is the list of all entities.
 */
const template = z.object({ text: z.string().optional(), function: functionBody.optional() });

const markers = {
  /** Beside each marker. By default its name. An empty text shows none. */
  label: template.optional(),
  /** By default its name and its values. */
  popup: template.optional(),
  color: color.optional(),
  /** `(data, dsData, dsIndex)` gives a colour. */
  colorFunction: functionBody.optional(),
  /** A link to an image that takes the marker's place. */
  markerImage: z.string().optional(),
  /** Users who may write can place, move and remove markers. Positions are saved to their keys. */
  movable: z.boolean().optional(),
};

function kind<const Type extends string, Settings extends z.ZodRawShape>(
  type: Type,
  settings: Settings,
): z.ZodObject<typeof common.shape & Settings & { type: z.ZodLiteral<Type> }> {
  return z.object({ ...common.shape, ...settings, type: z.literal(type) });
}

export const WIDGET_SCHEMAS = {
  line: kind('line', chart),
  bar: kind('bar', chart),
  pie: kind('pie', { ring: z.boolean().optional(), hidesLegend: z.boolean().optional() }),
  'latest-bars': kind('latest-bars', scale),

  value: kind('value', {
    ...coloring,
    /** A small chart of the time window, under the figure. */
    trend: z.boolean().optional(),
  }),
  /** Each key of each entity, with its label. */
  'value-list': kind('value-list', {}),
  gauge: kind('gauge', {
    ...scale,
    ...coloring,
    /** By default `arc`. A `compass` takes degrees, and shows a second key as its figure. */
    shape: z.enum(['arc', 'ring', 'horizontal', 'vertical', 'compass']).optional(),
  }),
  level: kind('level', { ...scale, ...coloring, shape: z.enum(['tank', 'battery']).optional() }),
  /** Its scale is by default -100 to -50, as of Wi-Fi in dBm. */
  signal: kind('signal', { ...scale, ...coloring }),
  indicator: kind('indicator', onOff),

  /** Unless it has a key of the type `field`, its first column is the name. */
  entities: kind('entities', { ...table, hidesName: z.boolean().optional() }),
  'series-table': kind('series-table', { ...table, hidesTime: z.boolean().optional() }),
  /** Without an alias or an entity, of all entities. Without keys, it has the usual columns. */
  alarms: kind('alarms', {
    ...table,
    /** Only the alarms that were raised in the time window. */
    inTimeWindow: z.boolean().optional(),
    /** It offers no acknowledging or clearing. */
    readOnly: z.boolean().optional(),
  }),

  /** The keys named `latitude` and `longitude` have those roles, unless others do. */
  map: kind('map', {
    ...markers,
    /** Each marker trails its way during the time window. */
    routes: z.boolean().optional(),
    /** Without one, the map fits its markers. */
    center: z.tuple([z.number(), z.number()]).optional(),
    /** At `center`. Otherwise, the closest that fitting goes. */
    zoom: z.number().min(0).max(24).optional(),
  }),
  'image-map': kind('image-map', { ...markers, image: z.string().optional() }),

  /** It is its own command, which gets `true` or `false`. Turning off sends `off`, if there is one. */
  switch: kind('switch', { ...onOff, ...command.shape, off: command.optional() }),
  /** It sends its command, if it has a `method` or a `target`, and then runs its `click` action. */
  button: kind('button', {
    ...command.shape,
    label: z.string().optional(),
    color: color.optional(),
  }),
  slider: kind('slider', {
    ...reading,
    ...command.shape,
    ...scale,
    step: z.number().positive().optional(),
    color: color.optional(),
  }),
  /** A field for each key, and a group of them for each entity. */
  form: kind('form', { columns: z.int().min(1).max(12).optional() }),

  /** `${…}` is of the first entity. The function's `data` is the list of all. */
  card: kind('card', {
    ...template.shape,
    /** By default `markdown`, which may hold HTML too. */
    markup: z.enum(['markdown', 'html']).optional(),
    css: z.string().optional(),
  }),
  /** Each of its `click` actions is a link. */
  link: kind('link', {}),
  /** Another state's widgets, inside this tile. */
  'state-view': kind('state-view', { shows: z.string().optional() }),

  /** It names what it was, and shows its keys as a plain table. */
  unsupported: kind('unsupported', { originalType: z.string().optional() }),
};

export type WidgetType = keyof typeof WIDGET_SCHEMAS;
export type Place = z.output<typeof place>;
export type Template = z.output<typeof template>;

export type Widget<Type extends WidgetType = WidgetType> = z.output<
  (typeof WIDGET_SCHEMAS)[Type]
> & {
  /** Set on the stand-in for a stored widget that cannot be read. That is saved again as it was. */
  malformed?: { cause: string; stored: unknown };
};

export function sourcesOf(widget: Widget): z.output<typeof source>[] {
  return [widget, ...(widget.moreSources ?? [])];
}
