import type { Uuid } from '@thornbill/model';
import { AccessDeniedError } from './errors.js';

/** On whose behalf a call is made. Every read and write of an entity takes one. */
export type Scope =
  | { readonly kind: 'system'; readonly job: string }
  | { readonly kind: 'sysadmin'; readonly userId: Uuid }
  | { readonly kind: 'tenant'; readonly tenantId: Uuid; readonly userId?: Uuid };

/** May do anything. For named background jobs, never for a request. */
export function systemScope(job: string): Scope {
  return { kind: 'system', job };
}

export function tenantScope(tenantId: Uuid): Scope {
  return { kind: 'tenant', tenantId };
}

/** Denies a scope that is not one tenant's. */
export function tenantIdOf(scope: Scope): Uuid {
  if (scope.kind !== 'tenant') throw new AccessDeniedError();
  return scope.tenantId;
}

/** Denies everyone but background jobs. */
export function requireSystem(scope: Scope): void {
  if (scope.kind !== 'system') throw new AccessDeniedError();
}
