import { homeTenantOf, type Scope } from '@thornbill/entities';
import { ENTITY_TYPES, type EntityId, type EntityType, NULL_ID, type Uuid } from '@thornbill/model';
import { z } from 'zod';

const MAX_IDS = 1000;

export const uuid = z.guid('Invalid UUID').toLowerCase();

/** Absent and null are the same, as clients use either. */
export function nullable<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodDefault<z.ZodNullable<Schema>> {
  return schema.nullable().default(null);
}

export function orElse<Schema extends z.ZodType>(
  schema: Schema,
  fallback: z.output<Schema>,
): z.ZodType<z.output<Schema>, z.input<Schema> | null | undefined> & {
  _zod: { optin: 'optional' };
} {
  return schema.nullish().transform((value) => value ?? fallback) as never;
}

export const text = nullable(z.string());
/** A blank one is refused further on, in the words that ThingsBoard uses. */
export const name = orElse(z.string(), '');
export const flag = orElse(z.boolean(), false);
export const document = nullable(z.record(z.string(), z.unknown()));

const idObject = z.object({ entityType: z.string().nullish(), id: uuid });

/** `{entityType, id}`, read as the bare id. */
export const requiredReference = idObject.transform(({ id }) => id);

/** The same, where null and ThingsBoard's null id both mean none. */
export const reference = idObject
  .nullish()
  .transform((given) => (given && given.id !== NULL_ID ? given.id : null));

/** A reference to something of which there is none, so that it is refused and not dropped. */
export const noReference = reference.refine((id) => id === null, 'There is no such entity');

/** Written in responses, and ignored in requests. */
export function readOnly<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodOptional<z.ZodNullable<Schema>> {
  return schema.nullish().meta({ readOnly: true });
}

export const entityFields = {
  id: reference,
  createdTime: readOnly(z.number()),
  version: nullable(z.int()),
};

export const tenantEntityFields = {
  ...entityFields,
  tenantId: readOnly(idObject),
  externalId: readOnly(idObject),
};

/** Of a user or an API key. Each is left as it is if absent. */
export const rightsFields = {
  readOnly: z.boolean().nullish(),
  mayOperate: z
    .boolean()
    .nullish()
    .describe(
      "Read-only, but for handling alarms, calling devices and using dashboards' controls.",
    ),
};

export const idAndName = z.object({ id: idObject, name: z.string() });

export function idOf<Type extends EntityType>(entityType: Type, id: Uuid | null): EntityId<Type> {
  return { entityType, id: id ?? NULL_ID };
}

export function optionalIdOf<Type extends EntityType>(
  entityType: Type,
  id: Uuid | null,
): EntityId<Type> | null {
  return id === null ? null : { entityType, id };
}

/** One of some constants in capitals, however a client spells it. */
export function anyCase<Names extends z.ZodEnum>(names: Names): z.ZodPipe<z.ZodString, Names> {
  return z
    .string()
    .toUpperCase()
    .pipe(names as never);
}

export const queryFlag = z.stringbool({
  truthy: ['true', '1', 'yes', 'on'],
  falsy: ['false', '0', 'no', 'off'],
});

export const assignmentQuery = z.object({
  handOverHistory: queryFlag
    .default(false)
    .describe('Shows the customer what was recorded under other customers.'),
});

export function queryInteger(min: number, max = Number.MAX_SAFE_INTEGER): z.ZodCoercedNumber {
  // Clamped, as clients pass Java's largest long for "no end".
  return z.coerce
    .number()
    .overwrite((value) => (max === Number.MAX_SAFE_INTEGER ? Math.min(value, max) : value))
    .int()
    .min(min)
    .max(max);
}

/** `a,b`, or the parameter repeated. */
export const queryList = z
  .union([z.string(), z.array(z.string())])
  .transform((given) => [given].flat().flatMap((part) => part.split(',')));

export const idList = queryList.pipe(z.array(uuid).max(MAX_IDS));

/** The end of a request schema: drops what is only ever written in responses. */
export function without<const Keys extends readonly string[]>(
  ...keys: Keys
): <Body extends object>(body: Body) => Omit<Body, Keys[number] | 'createdTime' | 'externalId'> {
  const dropped = new Set([...keys, 'createdTime', 'externalId']);
  return (body) =>
    Object.fromEntries(Object.entries(body).filter(([key]) => !dropped.has(key))) as never;
}

export const entityType = z.enum(ENTITY_TYPES);

/** A reference to an entity of any type. */
export const anyEntityId = z.object({ entityType, id: uuid });

export const contactFields = {
  country: text,
  state: text,
  city: text,
  address: text,
  address2: text,
  zip: text,
  phone: text,
  email: text,
};

export const nameConflictQuery = z.object({
  nameConflictPolicy: z.enum(['FAIL', 'UNIQUIFY']).optional(),
  uniquifySeparator: z.string().optional(),
  uniquifyStrategy: z.enum(['RANDOM', 'INCREMENTAL']).optional(),
});

/** The types of a tenant's devices, assets or alarms. */
export const subtypes = z.array(z.object({ tenantId: idObject, entityType, type: z.string() }));

export function subtypesJson(
  scope: Scope,
  of: EntityType,
  types: readonly string[],
): z.input<typeof subtypes> {
  const tenantId = idOf('TENANT', homeTenantOf(scope));
  return types.map((type) => ({ tenantId, entityType: of, type }));
}
