import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { changeCustody, shareCustody } from '@thornbill/telemetry';
import type { Scope } from './scope.js';
import type { TenantEntity } from './table.js';

/** A row of a kind whose `customer` is `assigned`. */
export interface Assignable extends TenantEntity {
  readonly customerId: Uuid | null;
}

/** An entity as it is stored, and the customer that it goes to. */
export interface Move {
  readonly row: Pick<Assignable, 'id' | 'tenantId' | 'customerId' | 'createdTime'>;
  readonly to: Uuid | null;
}

/** Gives to each entity's customer what is still open of it, or with `all`, what is past too. */
type Follower = (
  transaction: Transaction,
  scope: Scope,
  moves: readonly Move[],
  what: 'open' | 'all',
) => Promise<void>;

/** What a change of customer brings about, by whatever way it comes. */
@Injectable()
export class Custody {
  private readonly followers: Follower[] = [];

  onMove(follower: Follower): void {
    this.followers.push(follower);
  }

  /** To be called before the rows of `table` are changed. */
  async move(
    transaction: Transaction,
    scope: Scope,
    table: string,
    candidates: readonly Move[],
  ): Promise<void> {
    const moves = candidates.filter(({ row, to }) => row.customerId !== to);
    if (moves.length === 0) return;
    // Unlike an update's own lock, this waits for those who hold the row to raise an alarm on it.
    await transaction.query(`SELECT FROM ${table} WHERE id = ANY($1) ORDER BY id FOR UPDATE`, [
      moves.map(({ row }) => row.id),
    ]);
    await changeCustody(
      transaction,
      moves.map(({ row: { id, tenantId, createdTime, customerId }, to }) => ({
        entityId: id,
        tenantId,
        createdTime,
        from: customerId,
        to,
      })),
    );
    for (const follow of this.followers) await follow(transaction, scope, moves, 'open');
  }

  /** Shows the entity's customer what was recorded under others. */
  async handOver(transaction: Transaction, scope: Scope, row: Assignable, to: Uuid): Promise<void> {
    await shareCustody(transaction, row.id, to);
    for (const follow of this.followers) await follow(transaction, scope, [{ row, to }], 'all');
  }
}
