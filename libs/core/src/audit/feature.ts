import type { CoreFeature } from '../core-feature.js';
import { AuditController } from './audit.controller.js';

export const auditFeature: CoreFeature = { controllers: [AuditController] };
