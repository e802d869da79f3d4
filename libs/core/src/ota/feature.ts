import type { CoreFeature } from '../core-feature.js';
import { OtaPackageController } from './ota-package.controller.js';
import { OtaRollout } from './ota-rollout.js';

export const otaFeature: CoreFeature = {
  controllers: [OtaPackageController],
  services: [OtaRollout],
};
