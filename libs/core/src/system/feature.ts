import type { CoreFeature } from '../core-feature.js';
import { Branding } from './branding.js';
import { Connectivity } from './connectivity.js';
import { SystemController } from './system.controller.js';

export const systemFeature: CoreFeature = {
  controllers: [SystemController],
  services: [Branding, Connectivity],
};
