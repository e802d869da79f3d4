import type { Transaction } from '@thornbill/database';
import { walkRelations } from '../relations/relation-walk.js';
import { type Alarm, originatorOf, type Propagation } from './alarm.js';

export function propagationOf(given: Partial<Propagation>): Propagation {
  return {
    propagate: given.propagate ?? false,
    propagateToOwner: given.propagateToOwner ?? false,
    propagateToTenant: given.propagateToTenant ?? false,
    propagateRelationTypes: given.propagateRelationTypes ?? [],
  };
}

/** Sets the entities under which the alarm is listed, from the relations of this moment. */
export async function propagate(transaction: Transaction, alarm: Alarm): Promise<void> {
  const ids = new Set([alarm.originatorId]);
  if (alarm.propagateToOwner) ids.add(alarm.customerId ?? alarm.tenantId);
  if (alarm.propagateToTenant) ids.add(alarm.tenantId);
  if (alarm.propagate) {
    const ancestry = await walkRelations(transaction, {
      root: originatorOf(alarm),
      direction: 'TO',
      filters: alarm.propagateRelationTypes.map((relationType) => ({ relationType })),
    });
    for (const { from } of ancestry) ids.add(from.id);
  }
  await transaction.query(
    `WITH others AS (DELETE FROM entity_alarm WHERE alarm_id = $1 AND entity_id <> ALL($2))
     INSERT INTO entity_alarm (alarm_id, entity_id) SELECT $1, unnest($2::uuid[])
     ON CONFLICT DO NOTHING`,
    [alarm.id, [...ids]],
  );
}
