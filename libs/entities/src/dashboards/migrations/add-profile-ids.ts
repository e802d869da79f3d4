import { sqlMigration } from '@thornbill/database';

// An entity table knew its profile only by name, and lost it at a rename.
// A configuration that jsonb cannot hold, such as one with a NUL character, keeps the name alone.
export const addProfileIds = sqlMigration(
  'AddProfileIdsToDashboards1798946000000',
  `
  DO $$
  DECLARE dashboard_id uuid;
  BEGIN
    FOR dashboard_id IN SELECT id FROM dashboard WHERE configuration::text LIKE '%thornbill/1%' AND configuration::text LIKE '%"profile"%' LOOP
      BEGIN
        UPDATE dashboard SET configuration = jsonb_set(configuration::jsonb, '{widgets}', (
          SELECT jsonb_agg(CASE WHEN profile.id IS NULL THEN widget ELSE widget || jsonb_build_object('profileId', profile.id) END ORDER BY place)
          FROM jsonb_array_elements(configuration::jsonb -> 'widgets') WITH ORDINALITY AS listed (widget, place)
          LEFT JOIN (
            SELECT 'DEVICE' AS type, id, tenant_id, name FROM device_profile
            UNION ALL SELECT 'ASSET', id, tenant_id, name FROM asset_profile
          ) AS profile ON (profile.tenant_id, profile.type, profile.name) = (dashboard.tenant_id, widget ->> 'entityType', widget ->> 'profile')
        ))
        WHERE id = dashboard_id AND configuration ->> 'format' = 'thornbill/1' AND json_array_length(configuration -> 'widgets') > 0;
      EXCEPTION WHEN data_exception THEN NULL;
      END;
    END LOOP;
  END $$`,
);
