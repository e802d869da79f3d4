import type { FindOptionsWhere } from 'typeorm';
import { isVisitor, type Scope } from './scope.js';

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

/** The platform's own figures, which their tenant may only read. */
export function keptForTenant<Row extends { readonly tenantId: string }>(): AccessRule<Row> {
  const owned = ownedByTenant<Row>();
  return {
    ...owned,
    permits: (scope, operation, row) =>
      operation === 'read' && owned.permits(scope, operation, row),
  };
}

/** Also, a customer may do the `granted` things with what is assigned to it. */
export function assignedToCustomer<
  Row extends { readonly tenantId: string; readonly customerId: string | null },
>(...granted: Operation[]): AccessRule<Row> {
  return withCustomers(ownedByTenant<Row>(), {
    permits: (scope, operation, row) =>
      granted.includes(operation) && scope.customerId === row.customerId,
    listable: ({ customerId }) => ({ customerId }) as FindOptionsWhere<Row>,
  });
}

/** Also, each of the tenant's customers may read it. */
export function readableInTenant<Row extends { readonly tenantId: string }>(): AccessRule<Row> {
  return withCustomers(ownedByTenant<Row>(), {
    permits: (_, operation) => operation === 'read',
    listable: () => ({}),
  });
}

export function hiddenFromVisitors<Row>(rule: AccessRule<Row>): AccessRule<Row> {
  return {
    permits: (scope, operation, row) => !isVisitor(scope) && rule.permits(scope, operation, row),
    listable: (scope) => (isVisitor(scope) ? [] : rule.listable(scope)),
  };
}

type CustomerScope = Extract<Scope, { kind: 'customer' }>;

/** Adds the rights of customers to a rule. They never reach outside the customer's tenant. */
export function withCustomers<Row extends { readonly tenantId: string | null }>(
  others: AccessRule<Row>,
  customers: {
    permits(scope: CustomerScope, operation: Operation, row: Row): boolean;
    listable(scope: CustomerScope): FindOptionsWhere<Row>;
  },
): AccessRule<Row> {
  return {
    permits: (scope, operation, row) =>
      scope.kind === 'customer'
        ? scope.tenantId === row.tenantId && customers.permits(scope, operation, row)
        : others.permits(scope, operation, row),
    listable: (scope) =>
      scope.kind === 'customer'
        ? [{ ...customers.listable(scope), tenantId: scope.tenantId }]
        : others.listable(scope),
  };
}
