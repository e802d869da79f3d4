import { sqlMigration } from '@thornbill/database';

// Open alarms used to stay with the customer that their originator had when they were raised.
export const moveOpenAlarms = sqlMigration(
  'MoveOpenAlarms1798913000002',
  `
  CREATE TEMPORARY TABLE misplaced AS
  SELECT alarm.id, alarm.customer_id AS origin, originator.customer_id AS destination
  FROM alarm JOIN (SELECT id, customer_id FROM device UNION ALL SELECT id, customer_id FROM asset) AS originator
    ON originator.id = originator_id
  WHERE NOT cleared AND alarm.customer_id IS DISTINCT FROM originator.customer_id;

  UPDATE alarm SET customer_id = destination, version = version + 1, assignee_id = (
    SELECT id FROM app_user WHERE id = assignee_id AND (customer_id IS NULL OR customer_id = destination))
  FROM misplaced WHERE misplaced.id = alarm.id;

  DELETE FROM entity_alarm USING misplaced JOIN alarm USING (id)
  WHERE alarm_id = id AND propagate_to_owner
    AND entity_id = coalesce(origin, CASE WHEN NOT propagate_to_tenant THEN tenant_id END);

  INSERT INTO entity_alarm (entity_id, alarm_id)
  SELECT coalesce(destination, tenant_id), id FROM misplaced JOIN alarm USING (id) WHERE propagate_to_owner
  ON CONFLICT DO NOTHING;

  DROP TABLE misplaced;
  `,
);
