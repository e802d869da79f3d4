import type { CoreFeature } from '../core-feature.js';
import { ImportPlanner } from './import-planner.js';
import { ImportPreview } from './import-preview.js';
import { ImportController } from './import.controller.js';
import { ImportService } from './import.service.js';

export const importFeature: CoreFeature = {
  controllers: [ImportController],
  services: [ImportPlanner, ImportPreview, ImportService],
};
