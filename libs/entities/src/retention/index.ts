import { Retention } from '@thornbill/telemetry';
import { Feature } from '../common/feature.js';
import { EntityRetention } from './entity-retention.js';
import { createEntityTtl } from './migrations/create-entity-ttl.js';

export const retentionFeature = new Feature({
  tables: [{ table: 'entity_ttl', deletion: 'purge', onTransfer: { deleteBy: 'entity_id' } }],
  migrations: [createEntityTtl],
  services: [{ provide: Retention, useClass: EntityRetention }],
});
