// For profiles and rule chains, of which each owner has exactly one default.
import type { Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import type { FindOptionsWhere } from 'typeorm';
import type { EntityService } from './entity-service.js';
import { advisoryLock } from './locks.js';
import type { Scope } from './scope.js';
import type { Entity, Fields } from './table.js';

export interface MaybeDefault extends Entity {
  readonly isDefault: boolean;
}

export function getDefault<Row extends MaybeDefault>(
  { infos }: EntityService<Row>,
  scope: Scope,
  transaction?: Transaction,
): Promise<Row> {
  const reader = transaction ? infos.within(transaction) : infos;
  return reader.getBy(scope, { isDefault: true } as FindOptionsWhere<Row>);
}

export function makeDefault<Row extends MaybeDefault>(
  service: EntityService<Row>,
  scope: Scope,
  id: Uuid,
): Promise<Row> {
  const { kind, database } = service;
  const flagged = (isDefault: boolean): Partial<Fields<Row>> =>
    ({ isDefault }) as unknown as Partial<Fields<Row>>;
  return database.transaction(async (transaction) => {
    service.attempt(transaction, scope, 'UPDATED', { id });
    const row = await service.within(transaction).get(scope, id, 'update');
    await advisoryLock(transaction, 'default', kind.type, kind.tenantOf(row) ?? '');
    const old = await getDefault(service, scope, transaction);
    if (old.id === id) return old;
    await service.amend(transaction, scope, { id: old.id }, flagged(false));
    return service.amend(transaction, scope, { id }, flagged(true));
  });
}

/** A save cannot take the flag away, or there would be no default. */
export function staysDefault(old: MaybeDefault | undefined, wanted: boolean): boolean {
  return wanted || (old?.isDefault ?? false);
}
