import { NULL_ID } from '@thornbill/model';
import type { EntityKind } from '../common/entity-kind.js';
import type { Entity } from '../common/table.js';

type Kind = EntityKind<Entity>;

/** A field of the row `entity` as text, and null where the entity has no such field. */
export function fieldSql(kind: Kind, field: string): string {
  const column = (property: string): string => columnOf(kind, property) ?? 'NULL::text';
  const customerId = columnOf(kind, 'customerId') ?? 'NULL::uuid';
  switch (field) {
    case 'entityType':
      return `'${kind.type}'::text`;
    case 'name':
      return column(kind.nameProperty);
    case 'displayName': {
      const fullName = `concat_ws(' ', ${column('firstName')}, ${column('lastName')})`;
      return `coalesce(nullif(${column('label')}, ''), nullif(${fullName}, ''), ${column(kind.nameProperty)})`;
    }
    case 'ownerName':
      return `coalesce((SELECT title FROM customer WHERE customer.id = ${customerId}),
        (SELECT title FROM tenant WHERE tenant.id = ${tenantIdSql(kind)}))`;
    case 'ownerType':
      return `CASE WHEN ${customerId} IS NULL THEN 'TENANT' ELSE 'CUSTOMER' END`;
    default:
      return kind.queryFields.includes(field) ? `${column(field)}::text` : 'NULL::text';
  }
}

export function tenantIdSql(kind: Kind): string {
  if (kind.type === 'TENANT') return 'entity.id';
  return `coalesce(${columnOf(kind, 'tenantId') ?? 'NULL'}, '${NULL_ID}'::uuid)`;
}

function columnOf({ table }: Kind, property: string): string | undefined {
  const name = (table.options.columns as Partial<Record<string, { name: string }>>)[property]?.name;
  return name && `entity.${name}`;
}
