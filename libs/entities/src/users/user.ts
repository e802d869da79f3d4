import type { Uuid } from '@thornbill/model';
import type { EntityKind } from '../common/entity-kind.js';
import type { Scope } from '../common/scope.js';
import { type Document, type Entity, entityTable, table } from '../common/table.js';

export const AUTHORITIES = ['SYS_ADMIN', 'TENANT_ADMIN'] as const;

export type Authority = (typeof AUTHORITIES)[number];

export interface User extends Entity {
  /** Null for a system administrator. */
  readonly tenantId: Uuid | null;
  readonly email: string;
  readonly authority: Authority;
  readonly firstName: string | null;
  readonly lastName: string | null;
  readonly phone: string | null;
  readonly additionalInfo: Document | null;
}

export interface UserCredentials {
  readonly userId: Uuid;
  /** Null until the user is activated. */
  readonly passwordHash: string | null;
  readonly activationTokenHash: string | null;
  readonly activationExpiryTime: number | null;
  readonly lastLoginTime: number | null;
}

export const userKind: EntityKind<User> = {
  type: 'USER',
  label: 'User',
  table: entityTable<User>('app_user', {
    tenantId: 'uuid',
    email: 'text',
    authority: 'text',
    firstName: 'text',
    lastName: 'text',
    phone: 'text',
    additionalInfo: 'json',
  }),
  access: {
    permits: (scope, _, { tenantId }) => scope.kind === 'sysadmin' || scope.tenantId === tenantId,
    listable: (scope) => [scope.kind === 'sysadmin' ? {} : { tenantId: scope.tenantId }],
  },
  nameProperty: 'email',
  searched: ['email'],
  shortTexts: ['firstName', 'lastName', 'phone'],
  sortAliases: { name: 'email' },
  conflicts: ({ email }) => ({
    app_user_email: `User with email '${email}' already present in database!`,
    app_user_has_tenant: 'User is referencing to non-existent tenant!',
  }),
  tenantOf: ({ tenantId }) => tenantId,
};

export const userCredentialsTable = table<UserCredentials>(
  'user_credentials',
  {
    userId: 'uuid',
    passwordHash: 'text',
    activationTokenHash: 'text',
    activationExpiryTime: 'bigint',
    lastLoginTime: 'bigint',
  },
  ['userId'],
);

/** For the authoriser, once it knows who is calling. */
export function userScope({ id: userId, tenantId }: User): Scope {
  return tenantId === null ? { kind: 'sysadmin', userId } : { kind: 'tenant', tenantId, userId };
}
