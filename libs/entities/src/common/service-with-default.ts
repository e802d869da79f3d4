import type { Transaction } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import type { FindOptionsWhere } from 'typeorm';
import { EntityService } from './entity-service.js';
import { advisoryLock } from './locks.js';
import type { Scope } from './scope.js';
import type { Entity, Fields } from './table.js';

export interface MaybeDefault extends Entity {
  readonly isDefault: boolean;
}

/** For profiles and rule chains, of which each owner has exactly one default. */
export abstract class ServiceWithDefault<Row extends MaybeDefault> extends EntityService<Row> {
  /** What a refusal to delete the default says. */
  protected abstract readonly defaultIsKept: string;

  getDefault(scope: Scope, transaction?: Transaction): Promise<Row> {
    const reader = transaction ? this.infos.within(transaction) : this.infos;
    return reader.getBy(scope, { isDefault: true } as FindOptionsWhere<Row>);
  }

  makeDefault(scope: Scope, id: Uuid): Promise<Row> {
    const flagged = (isDefault: boolean): Partial<Fields<Row>> =>
      ({ isDefault }) as unknown as Partial<Fields<Row>>;
    return this.database.transaction(async (transaction) => {
      this.attempt(transaction, scope, 'UPDATED', { id });
      const row = await this.within(transaction).get(scope, id, 'update');
      await advisoryLock(transaction, 'default', this.kind.type, this.kind.tenantOf(row) ?? '');
      const old = await this.getDefault(scope, transaction);
      if (old.id === id) return old;
      await this.amend(transaction, scope, { id: old.id }, flagged(false));
      return this.amend(transaction, scope, { id }, flagged(true));
    });
  }

  /** A save cannot take the flag away, or there would be no default. */
  protected staysDefault(old: Row | undefined, wanted: boolean): boolean {
    return wanted || (old?.isDefault ?? false);
  }

  protected override beforeDelete(_transaction: Transaction, _scope: Scope, row: Row): void {
    if (row.isDefault) throw new BadInputError(this.defaultIsKept);
  }
}
