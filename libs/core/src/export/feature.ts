import type { CoreFeature } from '../core-feature.js';
import { ExportController } from './export.controller.js';

export const exportFeature: CoreFeature = { controllers: [ExportController] };
