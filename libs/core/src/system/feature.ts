import type { CoreFeature } from '../core-feature.js';
import { Branding } from './branding.js';
import { MapTiles } from './map-tiles.js';
import { SystemParams } from './system-params.js';
import { SystemController } from './system.controller.js';

export const systemFeature: CoreFeature = {
  controllers: [SystemController],
  services: [Branding, MapTiles, SystemParams],
};
