import type { CoreFeature } from '../core-feature.js';
import { AttributeController } from './attribute.controller.js';
import { AttributeService } from './attribute.service.js';
import { DataAccess } from './data-access.js';
import { TimeSeriesController } from './time-series.controller.js';
import { TimeSeriesService } from './time-series.service.js';

export const telemetryFeature: CoreFeature = {
  controllers: [AttributeController, TimeSeriesController],
  services: [AttributeService, DataAccess, TimeSeriesService],
};
