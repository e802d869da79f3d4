import { Feature } from '../common/feature.js';
import { Claims } from './claims.js';

export * from './claims.js';

export const claimingFeature = new Feature({
  tables: [{ table: 'device_claim', deletion: 'cascade', onTransfer: { deleteBy: 'device_id' } }],
  services: [Claims],
});
