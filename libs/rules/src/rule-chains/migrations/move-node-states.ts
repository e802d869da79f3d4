import { sqlMigration } from '@thornbill/database';

// The states of most nodes were wrapped together with their last few messages, which become replay records.
// The math node's total is in its attribute or series, and the alarm nodes had no state of their own.
export const moveNodeStates = sqlMigration(
  'MoveNodeStates1798900010000',
  String.raw`
  CREATE TEMPORARY TABLE old_state ON COMMIT DROP AS
  SELECT rule_node_id, entity_id, state, substring(type FROM '\w+$') AS type
  FROM rule_node_state JOIN rule_node ON id = rule_node_id;

  INSERT INTO entity_state (entity_id, owner_id, version, bytes, state)
  SELECT entity_id, rule_node_id, 1, octet_length(kept::text), kept FROM old_state, LATERAL (
    SELECT CASE
      WHEN type IN ('CalculateDeltaNode', 'TbGpsGeofencingActionNode') THEN state -> 'state'
      WHEN type NOT IN ('TbMathNode', 'TbCreateAlarmNode', 'TbClearAlarmNode') THEN state
    END AS kept
  ) AS unwrapped WHERE kept IS NOT NULL;

  INSERT INTO replay_record (message_id, step_id, received_us, kept_until, result)
  SELECT (recent ->> 0)::uuid, rule_node_id, 0, 30, CASE
    WHEN type = 'TbMathNode' THEN json_build_array(recent -> 1 -> 0, recent -> 1 -> 1, (recent -> 1 ->> 1)::bigint / 1000)
    ELSE recent -> 1 END
  FROM old_state, json_array_elements(CASE
    WHEN type = 'TbMathNode' THEN state -> 'recent'
    WHEN type IN ('TbGpsGeofencingActionNode', 'TbCreateAlarmNode', 'TbClearAlarmNode') THEN state -> 'applied' -> 'recent'
  END) AS recent ON CONFLICT DO NOTHING;

  DROP TABLE rule_node_state;

  -- A foreign key cannot do this, since not every owner is a node.
  CREATE FUNCTION delete_node_states() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    DELETE FROM entity_state WHERE owner_id = old.id;
    RETURN NULL;
  END $$;
  CREATE TRIGGER delete_states AFTER DELETE ON rule_node FOR EACH ROW EXECUTE FUNCTION delete_node_states();
  `,
);
