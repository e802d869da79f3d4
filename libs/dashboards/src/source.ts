// What a widget shows: which entities, and which of their keys.
import * as z from 'zod';

export const entityRef = z.object({ entityType: z.string(), id: z.string() });

/** The body of a tenant's JavaScript function. Each member that has one names its parameters. */
export const functionBody = z.string();
/** Any colour of CSS. */
export const color = z.string();

export const ATTRIBUTE_KEY_TYPES = ['attribute', 'client', 'shared', 'server'] as const;

/**
 * `attribute` is the newest of any scope. A `field` is the entity's, as in an entity query, and
 * `alarm` a column of an alarm table. A source with a count gives one row, and needs no entity.
 */
export const KEY_TYPES = [
  'timeseries',
  ...ATTRIBUTE_KEY_TYPES,
  'field',
  'alarm',
  'entityCount',
  'alarmCount',
] as const;

/**
 * A key with a role is not among the values that its widget shows. A `hidden` one serves functions
 * and `${…}`. A `threshold` is a chart's line at the key's latest value, `min` and `max` are a
 * scale's ends, and the rest place things on a map. On an image map, `longitude` is x and
 * `latitude` is y, from 0 to 1 and from the top left.
 */
export const KEY_ROLES = [
  'hidden',
  'threshold',
  'min',
  'max',
  'latitude',
  'longitude',
  'polygon',
  'circle',
] as const;

export const INPUT_TYPES = [
  'text',
  'number',
  'integer',
  'boolean',
  'choice',
  'date',
  'dateTime',
  'time',
  'color',
  'json',
  'image',
] as const;

/** How a form edits a key. It saves to the key's type, and an `attribute` to the server's scope. */
const input = z.object({
  type: z.enum(INPUT_TYPES),
  required: z.boolean().optional(),
  readOnly: z.boolean().optional(),
  min: z.number().optional(),
  max: z.number().optional(),
  choices: z.array(z.object({ value: z.string(), label: z.string().optional() })).optional(),
  /** The name of another key of the form. While that is off or empty, this cannot be changed. */
  enabledBy: z.string().optional(),
  /** `(value)` gives what is saved for what was entered. */
  convert: functionBody.optional(),
});

const key = z.object({
  name: z.string(),
  /** By default `timeseries`. A control then reads an attribute of that name too. */
  type: z.enum(KEY_TYPES).optional(),
  role: z.enum(KEY_ROLES).optional(),
  /** It may hold `${entityName}` and `${entityLabel}`. */
  label: z.string().optional(),
  unit: z.string().optional(),
  decimals: z.int().min(0).max(15).optional(),
  color: color.optional(),
  /** In place of the latest value, this figure for the widget's time window. */
  aggregation: z.enum(['AVG', 'MIN', 'MAX', 'SUM', 'COUNT', 'INCREASE']).optional(),
  /** `(time, value, prevValue, timePrev, prevOrigValue)` gives the value to show. */
  transform: functionBody.optional(),

  /** In a table, `(value, entity, ctx)` gives HTML. The row is also named `rowData` and `alarm`. */
  content: functionBody.optional(),
  /** In a table, the same parameters give an object of CSS properties. */
  style: functionBody.optional(),

  /** In a chart. The default is the widget's type. */
  draw: z.enum(['line', 'area', 'step', 'points', 'bar']).optional(),
  /** A place in the chart's `axes`. By default, keys with one unit share an axis. */
  axis: z.int().min(0).optional(),

  input: input.optional(),
});

export const source = z.object({
  /** The id of one of the dashboard's aliases. It counts before `entity`, and that before a profile. */
  alias: z.string().optional(),
  entity: entityRef.optional(),
  /** An entity table without an alias lists all of this type, or those of one profile. */
  entityType: z.enum(['DEVICE', 'ASSET']).optional(),
  /** The name counts only if no profile has the id. */
  profile: z.string().optional(),
  profileId: z.string().optional(),
  /** The id of one of the dashboard's filters. */
  filter: z.string().optional(),
  /** A key that is only a name is a time series. */
  keys: z
    .array(z.preprocess((given) => (typeof given === 'string' ? { name: given } : given), key))
    .default([]),

  // Which alarms are listed or counted. By default: the active ones, propagated ones too.
  severities: z.array(z.string()).optional(),
  /** Of `ACTIVE`, `CLEARED`, `ACK` and `UNACK`. An empty list passes all. */
  statuses: z.array(z.string()).optional(),
  alarmTypes: z.array(z.string()).optional(),
  ownAlarmsOnly: z.boolean().optional(),
});

/** Stands in an alias's filter for the entity that the viewer has opened, as `CURRENT_USER` does for the viewer. */
export const STATE_ENTITY = 'STATE_ENTITY';

export const alias = z.object({
  id: z.string(),
  name: z.string(),
  /** An `entityFilter` of the REST API. Its `singleEntity` or `rootEntity` may be `{entityType: STATE_ENTITY}`. */
  filter: z.looseObject({ type: z.string() }),
  /** The state's entity is the one that an action has stored under this name. */
  parameter: z.string().optional(),
  /** Stands in while the state has no entity. */
  fallback: entityRef.optional(),
  /** Widgets get one of its entities, which the viewer chooses. */
  single: z.boolean().optional(),
});

export const filter = z.object({
  id: z.string(),
  name: z.string(),
  /** As in the REST API. */
  keyFilters: z.array(z.looseObject({})),
  /** Viewers may change it for themselves. */
  editable: z.boolean().optional(),
});

export type EntityRef = z.output<typeof entityRef>;
export type Key = z.output<typeof key>;
export type KeyType = (typeof KEY_TYPES)[number];
export type KeyRole = (typeof KEY_ROLES)[number];
export type Input = z.output<typeof input>;
export type Source = z.output<typeof source>;
export type Alias = z.output<typeof alias>;
export type Filter = z.output<typeof filter>;
