import { NULL_ID, type Uuid } from '@thornbill/model';
import { IsNull } from 'typeorm';
import { withCustomers } from '../common/access.js';
import type { EntityKind } from '../common/entity-kind.js';
import { AccessDeniedError } from '../common/errors.js';
import type { Actor, Scope } from '../common/scope.js';
import { type Document, type Entity, entityTable, table } from '../common/table.js';
import { storedEmail } from './email.js';
import type { Rights } from './rights.js';

export const AUTHORITIES = ['SYS_ADMIN', 'TENANT_ADMIN', 'CUSTOMER_USER'] as const;

export type Authority = (typeof AUTHORITIES)[number];

export interface User extends Entity, Rights {
  /** Null for a system administrator. */
  readonly tenantId: Uuid | null;
  /** Set for a customer's user. */
  readonly customerId: Uuid | null;
  readonly email: string;
  readonly authority: Authority;
  readonly firstName: string | null;
  readonly lastName: string | null;
  readonly phone: string | null;
  readonly additionalInfo: Document | null;
}

/** What a password alone gives: the right to give a second factor, or to set one up. */
export const PENDING_LOGINS = ['PRE_VERIFICATION_TOKEN', 'MFA_CONFIGURATION_TOKEN'] as const;

export type PendingLogin = (typeof PENDING_LOGINS)[number];

/** What all the tokens of one login share. */
export interface Session {
  readonly id: Uuid;
  /** The user's `tokenEpoch` when they were issued. */
  readonly epoch: number;
  /** The OAuth 2.0 client that vouched for it. */
  readonly providerId?: Uuid | undefined;
  /** No refresh takes it beyond this, so that its provider is asked again. */
  readonly endTime?: number | undefined;
  readonly pending?: PendingLogin | undefined;
}

/** The user that a request is made as. Through an API key, it has no session. */
export type Caller = User & Pick<Actor, 'impersonator'> & { readonly session?: Session };

export interface FormerPassword {
  readonly hash: string;
  readonly replacedTime: number;
}

export interface UserCredentials {
  readonly userId: Uuid;
  /** Null until the user is activated. */
  readonly passwordHash: string | null;
  readonly activationTokenHash: string | null;
  readonly activationExpiryTime: number | null;
  readonly resetTokenHash: string | null;
  readonly resetExpiryTime: number | null;
  readonly enabled: boolean;
  /** A token is good only while this is what it was when the token was issued. */
  readonly tokenEpoch: number;
  readonly lastLoginTime: number | null;
  readonly passwordTime: number;
  /** Kept only for as long as the policy bars their return. */
  readonly formerPasswords: FormerPassword[];
  /** Wrong passwords, and wrong codes of a second factor, since the last right one of each. */
  readonly failedLogins: number;
  readonly failedCodes: number;
  readonly failedCodeTimes: number[];
}

export const userKind = {
  type: 'USER',
  label: 'User',
  table: entityTable<User>('app_user', {
    tenantId: 'uuid',
    customerId: 'uuid',
    readOnly: 'boolean',
    mayOperate: 'boolean',
    email: 'text',
    authority: 'text',
    firstName: 'text',
    lastName: 'text',
    phone: 'text',
    additionalInfo: 'json',
  }),
  references: { tenantId: 'TENANT', customerId: 'CUSTOMER' },
  customer: 'fixed',
  deletion: 'cascade',
  access: withCustomers<User>(
    {
      permits: (scope, _, { tenantId, customerId }) =>
        scope.kind === 'sysadmin' ? customerId === null : scope.tenantId === tenantId,
      listable: (scope) => [
        scope.kind === 'sysadmin' ? { customerId: IsNull() } : { tenantId: scope.tenantId },
      ],
    },
    {
      permits: (scope, operation, { id, customerId }) =>
        scope.customerId === customerId &&
        (operation === 'read' ||
          (id === scope.user?.id && (operation === 'update' || operation === 'writeData'))),
      listable: ({ customerId }) => ({ customerId }),
    },
  ),
  quota: 'maxUsers',
  nameProperty: 'email',
  storedName: storedEmail,
  queryFields: ['email', 'firstName', 'lastName', 'phone', 'additionalInfo'],
  searched: ['email'],
  shortTexts: ['firstName', 'lastName', 'phone'],
  sortAliases: { name: 'email' },
  conflicts: ({ email }) => ({
    app_user_email: emailTaken(email),
    app_user_has_tenant: 'User is referencing to non-existent tenant!',
  }),
  tenantOf: ({ tenantId }) => tenantId,
  json: (typed) => ({ ...typed, name: typed.email }),
} satisfies EntityKind<User>;

export function emailTaken(email: string): string {
  return `User with email '${email}' already present in database!`;
}

export const userCredentialsTable = table<UserCredentials>(
  'user_credentials',
  {
    userId: 'uuid',
    passwordHash: 'text',
    activationTokenHash: 'text',
    activationExpiryTime: 'bigint',
    resetTokenHash: 'text',
    resetExpiryTime: 'bigint',
    enabled: 'boolean',
    tokenEpoch: 'int',
    lastLoginTime: 'bigint',
    passwordTime: 'bigint',
    formerPasswords: 'json',
    failedLogins: 'int',
    failedCodes: 'int',
    failedCodeTimes: 'json',
  },
  ['userId'],
);

/** For the authoriser, once it knows who is calling. */
export function userScope(user: Caller): Scope {
  const { tenantId, customerId } = user;
  if (tenantId === null) return { kind: 'sysadmin', user };
  if (customerId === null) return { kind: 'tenant', tenantId, user };
  return { kind: 'customer', tenantId, customerId, user };
}

/** Denies all who only act in a user's name: API keys, administrators logged in as it, and visitors. */
export function ownSessionOf({ id, session, impersonator }: Caller): Session {
  if (session === undefined || impersonator !== undefined || id === NULL_ID)
    throw new AccessDeniedError('Only the user can do this, in a login of its own');
  return session;
}

export function displayNameOf({ firstName, lastName, email }: Omit<Actor, 'id'>): string {
  return [firstName, lastName].filter(Boolean).join(' ') || email;
}
