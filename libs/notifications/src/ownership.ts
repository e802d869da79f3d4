import { AccessDeniedError, type AccessRule, type Entity, type Scope } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { type FindOptionsWhere, IsNull } from 'typeorm';

/** A tenant, or null for the system. */
export type OwnerId = Uuid | null;

export interface Owned extends Entity {
  readonly tenantId: OwnerId;
  readonly name: string;
}

/** Denies all but administrators. */
export function ownerIdOf(scope: Scope): OwnerId {
  if (scope.kind === 'sysadmin') return null;
  if (scope.kind !== 'tenant') throw new AccessDeniedError();
  return scope.tenantId;
}

export function ownedBy<Row extends Pick<Owned, 'tenantId'>>(
  ownerId: OwnerId,
): FindOptionsWhere<Row> {
  return { tenantId: ownerId ?? IsNull() } as FindOptionsWhere<Row>;
}

/** Each tenant's administrators have their own, and so have the system's. */
function forAdministrators<Row extends Owned>(): AccessRule<Row> {
  return {
    permits: (scope, _, { tenantId }) => scope.kind !== 'customer' && ownerIdOf(scope) === tenantId,
    listable: (scope) => (scope.kind === 'customer' ? [] : [ownedBy(ownerIdOf(scope))]),
  };
}

/** What the kinds of this library have in common. */
export const OWNED_KIND = {
  customer: 'none',
  deletion: 'cascade',
  isPrivate: true,
  access: forAdministrators(),
  nameProperty: 'name',
  queryFields: [],
  searched: ['name'],
  tenantOf: ({ tenantId }: Owned): OwnerId => tenantId,
} as const;
