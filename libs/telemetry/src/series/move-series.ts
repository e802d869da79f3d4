import type { Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { lockHistory } from '../history/history-lock.js';
import { shardOf } from '../history/shards.js';
import type { Owner } from '../owner.js';
import { addForward } from './tombstones.js';

/** Each of the old tenant's key ids, as text, beside the new tenant's id of the same name. */
const KEY_IDS = `key_ids AS (
  SELECT old.id::text AS key, new.id FROM ts_key old JOIN ts_key new USING (name)
  WHERE old.tenant_id = $2 AND new.tenant_id = $3)`;

/** Makes an entity's time series another tenant's, whose keys have other ids. */
export async function moveSeries(
  transaction: Transaction,
  { entityId, tenantId: from }: Owner,
  to: Uuid,
): Promise<void> {
  const values = [entityId, from, to];
  await lockHistory(transaction, shardOf(entityId));
  await addForward(transaction, { entityId, tenantId: from }, to);
  await transaction.query(
    `INSERT INTO ts_key (tenant_id, name)
     SELECT $3, name FROM ts_key WHERE tenant_id = $2 AND id::text IN (
       SELECT jsonb_object_keys(data) FROM ts_head WHERE entity_id = $1
       UNION SELECT key_id::text FROM ts_chunk WHERE entity_id = $1
       UNION SELECT jsonb_object_keys(data) FROM ts_latest WHERE entity_id = $1)
     ORDER BY name ON CONFLICT DO NOTHING`,
    values,
  );
  await transaction.query(
    `WITH ${KEY_IDS} UPDATE ts_head SET data = (
       SELECT coalesce(jsonb_object_agg(id, value), '{}') FROM jsonb_each(data) JOIN key_ids USING (key))
     WHERE entity_id = $1`,
    values,
  );
  await transaction.query(
    `WITH ${KEY_IDS} UPDATE ts_chunk SET key_id = id FROM key_ids WHERE entity_id = $1 AND key_id::text = key`,
    values,
  );
  await transaction.query('UPDATE ts_custody SET tenant_id = $2 WHERE entity_id = $1', [
    entityId,
    to,
  ]);
  // The aggregate reads all that is deleted before the first row is inserted. An entity without
  // latest values keeps an empty row, by which its tenant's purge finds it.
  await transaction.query(
    `WITH ${KEY_IDS}, old AS (DELETE FROM ts_latest WHERE entity_id = $1 RETURNING *)
     INSERT INTO ts_latest (entity_id, tenant_id, min_ts, max_ts, page, data)
     SELECT $1, $3, min(min_ts), max(max_ts), coalesce(id / 16, 0) AS new_page,
       coalesce(jsonb_object_agg(id, value) FILTER (WHERE id IS NOT NULL), '{}')
     FROM old LEFT JOIN (LATERAL jsonb_each(data) JOIN key_ids USING (key)) ON true GROUP BY new_page`,
    values,
  );
}
