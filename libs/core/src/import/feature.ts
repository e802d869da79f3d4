import type { CoreFeature } from '../core-feature.js';
import { ImportController } from './import.controller.js';
import { ImportService } from './import.service.js';

export const importFeature: CoreFeature = {
  controllers: [ImportController],
  services: [ImportService],
};
