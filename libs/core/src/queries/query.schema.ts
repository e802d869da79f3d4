import {
  KEY_TYPES,
  MAX_QUERIED_ENTITIES,
  NUMERIC_OPERATORS,
  type Predicate,
  SEVERITIES,
  STRING_TESTS,
} from '@thornbill/entities';
import { z } from 'zod';
import { MAX_SEARCH_LENGTH } from '../rest/paging.js';
import { flag, nullable, orElse, reference, text } from '../rest/schemas.js';
import { entityFilter } from './entity-filter.schema.js';

const MAX_KEYS = 200;
const MAX_FILTERS = 50;
const MAX_COMPARISONS = 200;
const MAX_NESTING = 4;

const key = z.object({ type: z.enum(KEY_TYPES), key: z.string() });
export const keys = orElse(z.array(key).max(MAX_KEYS), []);

const literal = nullable(z.union([z.string(), z.number(), z.boolean()]));
const value = z.object({
  defaultValue: literal,
  userValue: literal,
  dynamicValue: nullable(z.object({ sourceType: text, sourceAttribute: text, inherit: flag })),
});

const comparisons = [
  z.object({
    type: z.literal('STRING'),
    operation: z.enum(Object.keys(STRING_TESTS)),
    value,
    ignoreCase: flag,
  }),
  z.object({
    type: z.literal('NUMERIC'),
    operation: z.enum(Object.keys(NUMERIC_OPERATORS)),
    value,
  }),
  z.object({ type: z.literal('BOOLEAN'), operation: z.enum(['EQUAL', 'NOT_EQUAL']), value }),
] as const;

function predicate(nesting: number): z.ZodType<Predicate> {
  if (nesting === 0) return z.discriminatedUnion('type', comparisons);
  const predicates = z.array(predicate(nesting - 1)).max(MAX_COMPARISONS);
  const complex = z.object({
    type: z.literal('COMPLEX'),
    operation: z.enum(['AND', 'OR']),
    predicates,
  });
  return z.discriminatedUnion('type', [...comparisons, complex]);
}

function sizeOf(predicates: readonly Predicate[]): number {
  return predicates.reduce(
    (size, each) => size + (each.type === 'COMPLEX' ? sizeOf(each.predicates) : 1),
    0,
  );
}

const keyFilters = orElse(
  z
    .array(z.object({ key, predicate: predicate(MAX_NESTING) }))
    .max(MAX_FILTERS)
    .refine(
      (filters) => sizeOf(filters.map((filter) => filter.predicate)) <= MAX_COMPARISONS,
      `At most ${MAX_COMPARISONS} comparisons are allowed`,
    ),
  [],
);

const pageLink = z.object({
  pageSize: z
    .int()
    .min(1)
    .overwrite((size) => Math.min(size, MAX_QUERIED_ENTITIES)),
  page: orElse(z.int32().min(0), 0),
  textSearch: nullable(z.string().max(MAX_SEARCH_LENGTH)),
  sortOrder: nullable(z.object({ key, direction: orElse(z.enum(['ASC', 'DESC']), 'ASC') })),
  dynamic: flag,
});

/** Clamped, as clients pass Java's largest long for "no end". */
export const instant = orElse(
  z
    .number()
    .transform((ts) =>
      Math.trunc(Math.max(Number.MIN_SAFE_INTEGER, Math.min(ts, Number.MAX_SAFE_INTEGER))),
    ),
  0,
);

export const alarmCriteria = {
  startTs: instant,
  endTs: instant,
  timeWindow: instant,
  typeList: orElse(z.array(z.string()), []),
  statusList: orElse(z.array(z.enum(['ANY', 'ACTIVE', 'CLEARED', 'ACK', 'UNACK'])), []),
  severityList: orElse(z.array(z.enum(SEVERITIES)), []),
  assigneeId: reference,
  searchPropagatedAlarms: flag,
};

export const countQuery = z.object({ entityFilter, keyFilters });
export const entityQuery = countQuery.extend({ pageLink, entityFields: keys, latestValues: keys });
export const alarmQuery = entityQuery.extend({
  pageLink: pageLink.extend(alarmCriteria),
  alarmFields: keys,
});
export const alarmCountQuery = z.object({
  ...alarmCriteria,
  entityFilter: nullable(entityFilter),
  keyFilters,
});

export const entityDataSchema = z.object({
  entityId: z.object({ entityType: z.string(), id: z.string() }),
  latest: z.record(
    z.string(),
    z.record(z.string(), z.object({ ts: z.number(), value: z.string() })),
  ),
  timeseries: z.record(z.string(), z.unknown()),
  aggLatest: z.record(z.string(), z.unknown()),
});

export type EntityData = z.input<typeof entityDataSchema>;
