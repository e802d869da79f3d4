import { Injectable } from '@nestjs/common';
import { brokenConstraintOf, Database, type Transaction } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import { randomUUID } from 'node:crypto';
import type { EntitySchema } from 'typeorm';
import { Changes } from './changes.js';
import type { EntityKind } from './entity-kind.js';
import { EntityReader } from './entity-reader.js';
import { StaleVersionError } from './errors.js';
import type { Scope } from './scope.js';
import type { Entity, Fields, Target } from './table.js';
import { checkTexts } from './text-checks.js';

/** What every entity service is built on, as one dependency. */
@Injectable()
export class Persistence {
  constructor(
    readonly database: Database,
    readonly changes: Changes,
  ) {}
}

/** The one path by which an entity is created, changed or deleted. */
export abstract class EntityService<Row extends Entity> extends EntityReader<Row> {
  protected readonly database: Database;
  protected readonly changes: Changes;

  protected constructor(kind: EntityKind<Row>, { database, changes }: Persistence) {
    super(kind, database);
    this.database = database;
    this.changes = changes;
  }

  delete(scope: Scope, id: Uuid): Promise<void> {
    return this.database.transaction((transaction) => this.remove(transaction, scope, id));
  }

  /** Refuses a deletion by throwing, or sees to what the foreign keys do not. */
  protected beforeDelete?(transaction: Transaction, scope: Scope, row: Row): void | Promise<void>;

  /** `build` gets the stored row, locked and authorised, or nothing when the save creates one. */
  protected async write(
    transaction: Transaction,
    scope: Scope,
    { id, version }: Target,
    build: (old: Row | undefined) => Fields<Row> | Promise<Fields<Row>>,
  ): Promise<Row> {
    const { kind } = this;
    const old = id ? await this.within(transaction).lock(scope, id, 'update') : undefined;
    if (old && (version ?? old.version) !== old.version) throw new StaleVersionError(kind.label);
    const row = {
      ...(await build(old)),
      id: old?.id ?? randomUUID(),
      createdTime: old?.createdTime ?? Date.now(),
      version: (old?.version ?? 0) + 1,
    } as Row;
    this.authorized(scope, old ? 'update' : 'create', row);
    checkTexts(kind, row);

    const { manager } = transaction;
    const table = kind.table as EntitySchema<Entity>;
    const statement = old ? manager.update(table, row.id, row) : manager.insert(table, row);
    await explained(statement, kind.conflicts?.(row));
    this.announce(transaction, row, await this.cacheKeysOf(transaction, row));
    return row;
  }

  /** Changes some fields, and keeps the rest. */
  protected amend(
    transaction: Transaction,
    scope: Scope,
    target: Target & { readonly id: Uuid },
    fields: Partial<Fields<Row>>,
  ): Promise<Row> {
    return this.write(transaction, scope, target, (old) => ({ ...(old as Row), ...fields }));
  }

  protected async remove(transaction: Transaction, scope: Scope, id: Uuid): Promise<void> {
    const { kind } = this;
    const row = await this.within(transaction).lock(scope, id, 'delete');
    await this.beforeDelete?.(transaction, scope, row);
    const staleCacheKeys = await this.cacheKeysOf(transaction, row, true);
    await explained(transaction.manager.delete(kind.table, id), kind.inUse);
    this.announce(transaction, row, staleCacheKeys, true);
    this.changes.purge(transaction, kind.tenantOf(row), { entityType: kind.type, id });
  }

  /** The cache keys that a change of the row makes stale. */
  protected async cacheKeysOf(
    transaction: Transaction,
    row: Row,
    _isDeleted = false,
  ): Promise<string[]> {
    return (await this.kind.cacheKeys?.(transaction, row)) ?? [];
  }

  protected announce(
    transaction: Transaction,
    row: Row,
    staleCacheKeys: readonly string[],
    deleted = false,
  ): void {
    const entityId = { entityType: this.kind.type, id: row.id };
    const tenantId = this.kind.tenantOf(row);
    this.changes.announce(transaction, { tenantId, entityId, deleted, staleCacheKeys });
  }
}

/** Turns the breach of a named constraint into the message for it. */
export async function explained(
  statement: Promise<unknown>,
  messages: Readonly<Record<string, string>> = {},
): Promise<void> {
  try {
    await statement;
  } catch (error) {
    const message = messages[brokenConstraintOf(error) ?? ''];
    throw message === undefined ? error : new BadInputError(message);
  }
}
