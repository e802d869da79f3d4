import { Feature } from '../common/feature.js';
import { Provisioning } from './provisioning.js';

export * from './provisioning.js';

export const provisioningFeature = new Feature({
  services: [Provisioning],
});
