import type { Uuid } from '@thornbill/model';
import type { AccessRule } from '../common/access.js';
import type { EntityKind } from '../common/entity-kind.js';
import { type Entity, entityTable } from '../common/table.js';
import type { Rights } from '../users/rights.js';

export interface ApiKey extends Entity, Rights {
  readonly tenantId: Uuid | null;
  readonly userId: Uuid;
  readonly description: string;
  /** 0 is never. */
  readonly expirationTime: number;
  readonly enabled: boolean;
  readonly valueHash: string;
}

const access: AccessRule<ApiKey> = {
  permits: (scope, _, { tenantId }) => scope.kind === 'sysadmin' || scope.tenantId === tenantId,
  listable: (scope) => [scope.kind === 'sysadmin' ? {} : { tenantId: scope.tenantId }],
};

/** Only the key's own service reads through this, having asked for the right to change the key's user. */
export const apiKeyKind = {
  type: 'API_KEY',
  label: 'API key',
  table: entityTable<ApiKey>('api_key', {
    tenantId: 'uuid',
    userId: 'uuid',
    description: 'text',
    expirationTime: 'bigint',
    enabled: 'boolean',
    readOnly: 'boolean',
    mayOperate: 'boolean',
    valueHash: 'text',
  }),
  references: { tenantId: 'TENANT', userId: 'USER' },
  customer: 'none',
  deletion: 'cascade',
  access,
  isPrivate: true,
  nameProperty: 'description',
  queryFields: [],
  searched: ['description'],
  tenantOf: ({ tenantId }) => tenantId,
  subjectOf: ({ userId }) => ({ entityType: 'USER', id: userId }),
  json: ({ valueHash, version, ...typed }) => typed,
} satisfies EntityKind<ApiKey>;

export function isExpired({ expirationTime }: ApiKey): boolean {
  return expirationTime > 0 && expirationTime <= Date.now();
}
