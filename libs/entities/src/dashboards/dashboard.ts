import type { Uuid } from '@thornbill/model';
import { Raw } from 'typeorm';
import { ownedByTenant, withCustomers } from '../common/access.js';
import type { EntityKind } from '../common/entity-kind.js';
import { type Document, entityTable, type TenantEntity } from '../common/table.js';

export interface Dashboard extends TenantEntity {
  readonly title: string;
  readonly image: string | null;
  readonly mobileHide: boolean;
  readonly mobileOrder: number | null;
  readonly customerIds: Uuid[];
  /** Not read in lists. */
  readonly configuration?: Document | null;
}

export function showsTo(customerId: Uuid): ReturnType<typeof Raw> {
  const parameter = `customer${customerId.replaceAll('-', '')}`;
  return Raw((column) => `${column} @> :${parameter}`, { [parameter]: `["${customerId}"]` });
}

const access = withCustomers(ownedByTenant<Dashboard>(), {
  permits: ({ customerId }, operation, { customerIds }) =>
    operation === 'read' && customerIds.includes(customerId),
  listable: ({ customerId }) => ({ customerIds: showsTo(customerId) }),
});

export const dashboardKind = {
  type: 'DASHBOARD',
  label: 'Dashboard',
  table: entityTable<Dashboard>('dashboard', {
    tenantId: 'uuid',
    title: 'text',
    image: 'text',
    mobileHide: 'boolean',
    mobileOrder: 'int',
    customerIds: 'jsonb',
    configuration: 'json',
  }),
  references: { tenantId: 'TENANT' },
  customer: 'none',
  deletion: 'cascade',
  access,
  infoAccess: {
    permits: (scope, operation, row) =>
      scope.kind === 'sysadmin' ? operation === 'read' : access.permits(scope, operation, row),
    listable: (scope) => (scope.kind === 'sysadmin' ? [{}] : access.listable(scope)),
  },
  quota: 'maxDashboards',
  nameProperty: 'title',
  queryFields: ['title'],
  searched: ['title'],
  unlisted: ['configuration'],
  sortAliases: { name: 'title' },
  tenantOf: ({ tenantId }) => tenantId,
  json: ({ customerIds, ...typed }) => ({
    ...typed,
    name: typed.title,
    assignedCustomers:
      customerIds.length > 0
        ? customerIds.map((id) => ({ customerId: { entityType: 'CUSTOMER', id } }))
        : null,
    ...(typed.configuration !== undefined && { externalId: null, resources: null }),
  }),
  redacted: () => ({ configuration: null, image: null }),
} satisfies EntityKind<Dashboard>;
