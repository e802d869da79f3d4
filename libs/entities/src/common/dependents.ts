import type { Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { type Relation, RELATION_FIELDS } from '../relations/relation.js';

/** Enough for subscribers to learn that their list of alarms has changed. */
const REPORTED_ALARMS = 100;

/** Removes an entity's relations and alarms, which no foreign key can. Gives the newest alarms' ids. */
export async function deleteOwnedEntities(transaction: Transaction, id: Uuid): Promise<Uuid[]> {
  const alarms = await transaction.query<{ id: Uuid }>(
    `WITH alarms AS (DELETE FROM alarm WHERE originator_id = $1 RETURNING id, created_time),
       listed AS (DELETE FROM entity_alarm WHERE entity_id = $1),
       ends AS (SELECT $1::uuid AS id UNION ALL SELECT id FROM alarms),
       relations AS (
         DELETE FROM relation
         WHERE from_id = ANY(ARRAY(TABLE ends)) OR to_id = ANY(ARRAY(TABLE ends)))
     SELECT id FROM alarms ORDER BY created_time DESC LIMIT ${REPORTED_ALARMS}`,
    [id],
  );
  return alarms.map((alarm) => alarm.id);
}

/** Gives what it removed. */
export function deleteRelationsOf(transaction: Transaction, id: Uuid): Promise<Relation[]> {
  return transaction.query<Relation>(
    `DELETE FROM relation WHERE from_id = $1 OR to_id = $1 RETURNING ${RELATION_FIELDS}`,
    [id],
  );
}
