import type { Sql, Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { Any, type FindOptionsOrder, type FindOptionsWhere } from 'typeorm';
import type { Operation } from './access.js';
import type { EntityKind } from './entity-kind.js';
import { AccessDeniedError, NotFoundError } from './errors.js';
import { both, type Page, type PageLink, readPage } from './paging.js';
import type { Scope } from './scope.js';
import type { Entity } from './table.js';

/** Scoped reads of one entity type. Inside a transaction, read through `within`. */
export class EntityReader<Row extends Entity> {
  constructor(
    protected readonly kind: EntityKind<Row>,
    private readonly sql: Sql,
  ) {}

  within(transaction: Transaction): EntityReader<Row> {
    return new EntityReader(this.kind, transaction);
  }

  async get(scope: Scope, id: Uuid, operation: Operation = 'read'): Promise<Row> {
    const row = await this.sql.manager.findOneBy(this.kind.table, byId<Row>(id));
    return this.authorized(scope, operation, row ?? this.missing(id));
  }

  /** Keeps other writers of the row waiting until the transaction ends. */
  async lock(scope: Scope, id: Uuid, operation: Operation): Promise<Row> {
    const row = await this.sql.manager.findOne(this.kind.table, {
      where: byId<Row>(id),
      lock: { mode: operation === 'delete' ? 'pessimistic_write' : 'for_no_key_update' },
    });
    return this.authorized(scope, operation, row ?? this.missing(id));
  }

  async find(scope: Scope, where: FindOptionsWhere<Row>): Promise<Row | null> {
    return this.sql.manager.findOneBy(this.kind.table, this.narrowed(scope, where));
  }

  async getBy(scope: Scope, where: FindOptionsWhere<Row>): Promise<Row> {
    const row = await this.find(scope, where);
    if (row === null) throw new NotFoundError();
    return row;
  }

  /** In order of name. */
  async list(scope: Scope, where: FindOptionsWhere<Row> = {}): Promise<Row[]> {
    return this.sql.manager.find(this.kind.table, {
      where: this.narrowed(scope, where),
      order: { [this.kind.nameProperty]: 'ASC' } as FindOptionsOrder<Row>,
    });
  }

  /** Leaves out those that do not exist or that the scope may not see. */
  byIds(scope: Scope, ids: readonly Uuid[]): Promise<Row[]> {
    return this.list(scope, { id: Any(ids) } as FindOptionsWhere<Row>);
  }

  async count(scope: Scope, where: FindOptionsWhere<Row> = {}): Promise<number> {
    return this.sql.manager.countBy(this.kind.table, this.narrowed(scope, where));
  }

  async page(scope: Scope, link: PageLink, where: FindOptionsWhere<Row> = {}): Promise<Page<Row>> {
    return readPage(this.sql, this.kind, this.narrowed(scope, where), link);
  }

  protected authorized(scope: Scope, operation: Operation, row: Row): Row {
    if (scope.kind === 'system' || this.kind.access.permits(scope, operation, row)) return row;
    throw new AccessDeniedError();
  }

  private narrowed(scope: Scope, where: FindOptionsWhere<Row>): FindOptionsWhere<Row>[] {
    const listable = scope.kind === 'system' ? [{}] : this.kind.access.listable(scope);
    if (listable.length === 0) throw new AccessDeniedError();
    return both(listable, [where]);
  }

  private missing(id: Uuid): never {
    throw new NotFoundError(`${this.kind.label} with id [${id}] is not found`);
  }
}

export function byId<Row extends Entity>(id: Uuid): FindOptionsWhere<Row> {
  return { id } as FindOptionsWhere<Row>;
}
