import type { Author } from '@thornbill/messages';
import { NULL_ID, type Uuid } from '@thornbill/model';
import { AccessDeniedError } from './errors.js';

/** Who made a request. A visitor of a public customer has the null id. */
export interface Actor {
  readonly id: Uuid;
  readonly email: string;
  readonly firstName: string | null;
  readonly lastName: string | null;
  readonly mayOperate?: boolean;
  readonly impersonator?: Impersonator | undefined;
}

/** An administrator who has logged in as another user. */
export interface Impersonator {
  readonly id: Uuid;
  readonly email: string;
  /** The administrator's `tokenEpoch` then. What revokes their own sessions also revokes this one. */
  readonly epoch: number;
}

/**
 * On whose behalf a call is made. Every read and write of an entity takes one.
 * What is done under a scope with a `user` is audited, and told to the rule engine.
 */
export type Scope =
  | { readonly kind: 'system'; readonly job: string; readonly user?: undefined }
  | { readonly kind: 'sysadmin'; readonly user: Actor }
  | {
      readonly kind: 'tenant';
      readonly tenantId: Uuid;
      readonly user?: Actor;
      readonly author?: Author | undefined;
    }
  | {
      readonly kind: 'customer';
      readonly tenantId: Uuid;
      readonly customerId: Uuid;
      readonly user?: Actor;
    };

/** May do anything. For named background jobs, never for a request. */
export function systemScope(job: string): Scope {
  return { kind: 'system', job };
}

/** Give an `author` where the scope is used to change something. */
export function tenantScope(tenantId: Uuid, author?: Author): Scope {
  return { kind: 'tenant', tenantId, author };
}

/** Whom the change feed names for what is done under the scope. */
export function authorOf(scope: Scope): Author {
  if (scope.kind === 'system') return { job: scope.job };
  if (scope.user) return { entityType: 'USER', id: scope.user.id };
  const author = scope.kind === 'tenant' ? scope.author : undefined;
  return author ?? { entityType: 'TENANT', id: homeTenantOf(scope) };
}

/** Denies a scope that does not cover one whole tenant. */
export function tenantIdOf(scope: Scope): Uuid {
  if (scope.kind !== 'tenant') throw new AccessDeniedError();
  return scope.tenantId;
}

/** The tenant of a tenant's or a customer's scope. It gives no right to all of that tenant. */
export function homeTenantOf(scope: Scope): Uuid {
  return scope.kind === 'customer' ? scope.tenantId : tenantIdOf(scope);
}

/** The customer to which the scope is confined, if any. */
export function customerIdOf(scope: Scope): Uuid | null {
  return scope.kind === 'customer' ? scope.customerId : null;
}

export function isVisitor({ user }: Scope): boolean {
  return user?.id === NULL_ID;
}

export function denyVisitor(scope: Scope): void {
  if (isVisitor(scope)) throw new AccessDeniedError();
}

/** Denies visitors, who have nothing of their own. */
export function userIdOf(scope: Scope): Uuid {
  denyVisitor(scope);
  if (scope.user === undefined) throw new AccessDeniedError();
  return scope.user.id;
}

export function requireSysadmin(scope: Scope): void {
  if (scope.kind !== 'sysadmin') throw new AccessDeniedError();
}

/** Denies everyone but background jobs. */
export function requireSystem(scope: Scope): void {
  if (scope.kind !== 'system') throw new AccessDeniedError();
}
