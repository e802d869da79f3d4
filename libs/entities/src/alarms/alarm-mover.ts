import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { Changes } from '../common/changes.js';
import { Custody, type Move } from '../common/custody.js';
import { selectList, updateRows } from '../common/rows.js';
import type { Scope } from '../common/scope.js';
import { type Alarm, alarmKind } from './alarm.js';
import { propagate } from './propagation.js';

const ALARMS_PER_STEP = 500;

const misplaced = (what: 'open' | 'all'): string => `
  SELECT ${selectList(alarmKind.table)}, destination, EXISTS (
    SELECT FROM app_user WHERE id = alarm.assignee_id
      AND customer_id IS NOT NULL AND customer_id IS DISTINCT FROM destination) AS "losesAssignee"
  FROM alarm JOIN unnest($1::uuid[], $2::uuid[]) AS moved (entity_id, destination) ON entity_id = originator_id
  WHERE alarm.customer_id IS DISTINCT FROM destination ${what === 'open' ? 'AND NOT cleared' : ''}
  LIMIT ${ALARMS_PER_STEP} FOR NO KEY UPDATE OF alarm`;

/** Has alarms follow their originator to its new customer. */
@Injectable()
export class AlarmMover {
  constructor(
    private readonly changes: Changes,
    custody: Custody,
  ) {
    custody.onMove(async (...move) => {
      while (await this.moveSome(...move));
    });
  }

  /** False if none was left. */
  private async moveSome(
    transaction: Transaction,
    scope: Scope,
    moves: readonly Move[],
    what: 'open' | 'all',
  ): Promise<boolean> {
    const rows = await transaction.query<
      Alarm & { destination: Uuid | null; losesAssignee: boolean }
    >(misplaced(what), [moves.map(({ row }) => row.id), moves.map(({ to }) => to)]);
    const versions = rows.map(({ destination, losesAssignee, ...before }) => ({
      before,
      after: {
        ...before,
        ...(losesAssignee && { assigneeId: null, assignTs: Date.now() }),
        customerId: destination,
        version: before.version + 1,
      },
    }));
    await updateRows(
      transaction,
      alarmKind.table,
      versions.map(({ after }) => after),
    );
    for (const { before, after } of versions) {
      if (after.propagateToOwner) await propagate(transaction, after);
      this.changes.publishEntity(transaction, scope, alarmKind, { before, after }, 'UPDATED');
      this.changes.announce(transaction, {
        tenantId: after.tenantId,
        entityId: { entityType: 'ALARM', id: after.id },
        deleted: false,
        staleCacheKeys: [],
      });
    }
    return rows.length > 0;
  }
}
