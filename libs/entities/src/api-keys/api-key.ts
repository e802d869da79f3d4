import type { Uuid } from '@thornbill/model';
import type { EntityKind } from '../common/entity-kind.js';
import { type Entity, entityTable } from '../common/table.js';

export interface ApiKey extends Entity {
  readonly tenantId: Uuid | null;
  readonly userId: Uuid;
  readonly description: string;
  /** 0 is never. */
  readonly expirationTime: number;
  readonly enabled: boolean;
  readonly readOnly: boolean;
  readonly valueHash: string;
}

/** Only the key's own service reads through this, having asked for the right to change the key's user. */
export const apiKeyKind: EntityKind<ApiKey> = {
  type: 'API_KEY',
  label: 'API key',
  table: entityTable<ApiKey>('api_key', {
    tenantId: 'uuid',
    userId: 'uuid',
    description: 'text',
    expirationTime: 'bigint',
    enabled: 'boolean',
    readOnly: 'boolean',
    valueHash: 'text',
  }),
  access: {
    permits: (scope, _, { tenantId }) => scope.kind === 'sysadmin' || scope.tenantId === tenantId,
    listable: (scope) => [scope.kind === 'sysadmin' ? {} : { tenantId: scope.tenantId }],
  },
  isPrivate: true,
  nameProperty: 'description',
  searched: ['description'],
  tenantOf: ({ tenantId }) => tenantId,
  subjectOf: ({ userId }) => ({ entityType: 'USER', id: userId }),
  reshape: (json) => ({ ...json, valueHash: undefined }),
};
