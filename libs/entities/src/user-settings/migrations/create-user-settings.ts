import { sqlMigration } from '@thornbill/database';

export const createUserSettings = sqlMigration(
  'CreateUserSettings',
  `
  CREATE TABLE user_settings (
    user_id uuid NOT NULL REFERENCES app_user ON DELETE CASCADE,
    type text NOT NULL,
    settings json NOT NULL,
    PRIMARY KEY (user_id, type)
  );

  CREATE TABLE user_dashboard (
    user_id uuid NOT NULL REFERENCES app_user ON DELETE CASCADE,
    dashboard_id uuid NOT NULL REFERENCES dashboard ON DELETE CASCADE,
    visited_time bigint,
    starred_time bigint,
    PRIMARY KEY (user_id, dashboard_id)
  );
  CREATE INDEX ON user_dashboard (dashboard_id);
  `,
);
