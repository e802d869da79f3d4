import type { AttributeScope } from '@thornbill/model';

// SQL for other libraries' statements on entities, so that only this one knows the tables.
// Apart from a scope, each argument is itself SQL: a column, a parameter, a literal or a `SELECT`.

/** A condition: the entity's attribute is the boolean `true`. */
export function attributeIsTrue(entityId: string, scope: AttributeScope, key: string): string {
  return `EXISTS (SELECT FROM attribute WHERE entity_id = ${entityId}
    AND scope = '${scope}' AND key = ${key} AND value = 'true')`;
}

/** A condition: one of the entities has an attribute of this key, in any scope. */
export function anyHasAttribute(entityIds: string, key: string): string {
  return `EXISTS (SELECT FROM attribute JOIN (${entityIds}) AS holder (id) ON id = entity_id
    WHERE key = ${key} AND value IS NOT NULL)`;
}

/** A JSON object of the entity's attributes among `keys`, or null. It leaves out long values. */
export function shortAttributes(entityId: string, scope: AttributeScope, keys: string): string {
  return `(SELECT json_object_agg(key, value) FROM attribute
    WHERE entity_id = ${entityId} AND scope = '${scope}' AND key = ANY(${keys}) AND pg_column_size(value) < 100)`;
}

/** Selects the `name` of each series that any of the tenant's entities has a latest value of. */
export function seriesKeysOf(entityIds: string, tenantId: string): string {
  return `SELECT name FROM ts_key WHERE tenant_id = ${tenantId} AND id IN (
    SELECT jsonb_object_keys(data)::int FROM ts_latest WHERE entity_id IN (${entityIds}))`;
}

/** Selects the `name` of each attribute that any of the entities has. */
export function attributeKeysOf(entityIds: string): string {
  return `SELECT DISTINCT key AS name FROM attribute WHERE entity_id IN (${entityIds}) AND value IS NOT NULL`;
}

/** Selects `entity_id` and `tenant_id` of the entities that have time series, by id, after `afterId` and up to `lastId`. */
export function entitiesWithSeries(afterId: string, lastId: string): string {
  return `SELECT DISTINCT ON (entity_id) entity_id, tenant_id FROM ts_latest
    WHERE entity_id > ${afterId} AND entity_id <= ${lastId} ORDER BY entity_id`;
}
