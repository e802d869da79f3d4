import { Retention } from '@thornbill/telemetry';
import { Feature } from '../common/feature.js';
import { EntityRetention } from './entity-retention.js';

export const retentionFeature = new Feature({
  services: [{ provide: Retention, useClass: EntityRetention }],
});
