import { tenantById } from '@thornbill/messages';
import type { Uuid } from '@thornbill/model';
import { type Contact, CONTACT_COLUMNS } from '../common/contact.js';
import type { EntityKind } from '../common/entity-kind.js';
import { type Document, type Entity, entityTable } from '../common/table.js';
import { queueRoutesCacheKey } from '../rule-messages/cache-keys.js';

export interface Tenant extends Entity, Contact {
  readonly title: string;
  readonly tenantProfileId: Uuid;
  readonly additionalInfo: Document | null;
}

export const tenantKind = {
  type: 'TENANT',
  label: 'Tenant',
  table: entityTable<Tenant>('tenant', {
    title: 'text',
    tenantProfileId: 'uuid',
    additionalInfo: 'json',
    ...CONTACT_COLUMNS,
  }),
  references: { tenantProfileId: 'TENANT_PROFILE' },
  customer: 'none',
  deletion: 'manual',
  access: {
    permits: (scope, operation, { id }) =>
      scope.kind === 'sysadmin' ||
      (scope.kind === 'tenant' &&
        scope.tenantId === id &&
        (operation === 'read' || operation === 'delete')),
    listable: (scope) =>
      scope.kind === 'customer' ? [] : [scope.kind === 'sysadmin' ? {} : { id: scope.tenantId }],
  },
  nameProperty: 'title',
  queryFields: ['title', 'additionalInfo', ...Object.keys(CONTACT_COLUMNS)],
  searched: ['title'],
  shortTexts: Object.keys(CONTACT_COLUMNS),
  sortAliases: { name: 'title' },
  tenantOf: ({ id }) => id,
  cacheKeys: (_, ids) => ids.flatMap(tenantCacheKeys),
  json: (typed) => ({ ...typed, name: typed.title, region: 'Global' }),
} satisfies EntityKind<Tenant>;

export function limitsCacheKey(tenantId: Uuid): string {
  return `tenantLimits:${tenantId}`;
}

/** What is cached of a tenant, its profile and its queues. */
export function tenantCacheKeys(tenantId: Uuid): string[] {
  return [tenantById.cacheKey(tenantId), limitsCacheKey(tenantId), queueRoutesCacheKey(tenantId)];
}
