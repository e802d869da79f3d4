import { Feature } from '../common/feature.js';
import { RelationService } from './relation.service.js';

export * from './relation-walk.js';
export * from './relation.js';
export * from './relation.service.js';

export const relationsFeature = new Feature({
  tables: [{ table: 'relation', deletion: 'slices', onTransfer: 'manual' }],
  services: [RelationService],
});
