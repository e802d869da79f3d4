import type { Sql, Transaction } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import { IMAGE_PREFIX, linksIn } from './links.js';
import { linkOf, type Resource } from './resource.js';

const NAMED_REFERENCES = 100;

export interface Reference {
  readonly entityType: 'DASHBOARD' | 'DEVICE_PROFILE' | 'ASSET_PROFILE';
  readonly id: Uuid;
  readonly tenantId: Uuid;
  readonly name: string;
}

export class ResourceInUseError extends BadInputError {
  constructor(
    { title }: Resource,
    readonly references: readonly Reference[],
  ) {
    super(`${title} is in use`);
  }
}

/** Notes what a dashboard links to, so that nothing has to search configurations. */
export async function recordLinks(
  transaction: Transaction,
  dashboardId: Uuid,
  content: unknown,
): Promise<void> {
  const links = [...linksIn(content)];
  await transaction.query('DELETE FROM dashboard_link WHERE dashboard_id = $1', [dashboardId]);
  await transaction.query('INSERT INTO dashboard_link SELECT $1, unnest($2::text[])', [
    dashboardId,
    links,
  ]);
}

/** The first of each type. Those to the system's resources may be any tenant's. */
export function referencesTo(sql: Sql, resource: Resource): Promise<Reference[]> {
  const select = (table: string, name: string, condition: string): string => `(
    SELECT '${table.toUpperCase()}' AS "entityType", id, tenant_id AS "tenantId", ${name} AS name
    FROM ${table} WHERE ($1::uuid IS NULL OR tenant_id = $1) AND ${condition}
    ORDER BY ${name} LIMIT ${NAMED_REFERENCES})`;
  const asImage = `image IN ($2, '${IMAGE_PREFIX}' || $2)`;
  const selects = [
    select('dashboard', 'title', 'id IN (SELECT dashboard_id FROM dashboard_link WHERE link = $2)'),
    select('device_profile', 'name', asImage),
    select('asset_profile', 'name', asImage),
  ];
  return sql.query(selects.join(' UNION ALL '), [resource.tenantId, linkOf(resource)]);
}

/** Whether one of the customer's dashboards links to it. */
export async function isShownTo(
  sql: Sql,
  { tenantId, customerId }: { readonly tenantId: Uuid; readonly customerId: Uuid },
  resource: Resource,
): Promise<boolean> {
  const rows = await sql.query(
    `SELECT FROM dashboard JOIN dashboard_link ON dashboard_id = id
     WHERE tenant_id = $1 AND customer_ids ? $2 AND link = $3 LIMIT 1`,
    [tenantId, customerId, linkOf(resource)],
  );
  return rows.length > 0;
}
