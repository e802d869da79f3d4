import { sqlMigration } from '@thornbill/database';

// A stored dashboard may name images that are uploaded later.
export const createDashboardLinks = sqlMigration(
  'CreateDashboardLinks',
  `
  CREATE TABLE dashboard_link (
    dashboard_id uuid NOT NULL REFERENCES dashboard ON DELETE CASCADE,
    link text NOT NULL,
    PRIMARY KEY (dashboard_id, link)
  );
  CREATE INDEX ON dashboard_link (link);

  INSERT INTO dashboard_link
  SELECT DISTINCT id, found[1] FROM dashboard, regexp_matches(
    concat(to_json(image), configuration),
    '"(?:tb-image;|tb-resource;)?(/api/(?:images|resource/[a-z0-9_]+)/(?:tenant|system)/[^"\\\\/]+)', 'g'
  ) AS found
  WHERE length(found[1]) <= 300;
  `,
);
