import { sqlMigration } from '@thornbill/database';

export const createRuleState = sqlMigration(
  'CreateRuleState1798761650000',
  `
  CREATE TABLE held_message (
    id uuid PRIMARY KEY,
    position bigint NOT NULL,
    due_at bigint NOT NULL,
    attempts int NOT NULL,
    topic text COLLATE "C" NOT NULL,
    lane text COLLATE "C" NOT NULL,
    record bytea NOT NULL
  );
  CREATE INDEX ON held_message (topic, lane, position);

  CREATE TABLE rule_node_state (
    rule_node_id uuid NOT NULL REFERENCES rule_node ON DELETE CASCADE,
    entity_id uuid NOT NULL,
    state json NOT NULL,
    PRIMARY KEY (rule_node_id, entity_id)
  ) WITH (fillfactor = 70);
  CREATE INDEX ON rule_node_state (entity_id);
  `,
);
