import type { FindOptionsWhere } from 'typeorm';
import type { Scope } from './scope.js';

/** `read` covers an entity's time series and attributes too, and `writeData` changes them. */
export type Operation = 'read' | 'create' | 'update' | 'delete' | 'writeData';

/** The system scope passes every rule, so no rule is asked about it. */
export type RestrictedScope = Exclude<Scope, { kind: 'system' }>;

export interface AccessRule<Row> {
  permits(scope: RestrictedScope, operation: Operation, row: Row): boolean;
  /** The rows that the scope may list, as alternatives. None is a denial. */
  listable(scope: RestrictedScope): FindOptionsWhere<Row>[];
}

/** A tenant may do anything with its own, and nobody else may see it. */
export function ownedByTenant<Row extends { readonly tenantId: string }>(): AccessRule<Row> {
  return {
    permits: (scope, _, row) => scope.kind === 'tenant' && scope.tenantId === row.tenantId,
    listable: (scope) =>
      scope.kind === 'tenant' ? [{ tenantId: scope.tenantId } as FindOptionsWhere<Row>] : [],
  };
}
