import type { CoreFeature } from '../core-feature.js';
import { ErrorFilter } from './error-filters.js';
import { LargeBodies } from './large-bodies.js';
import { RequestLimits } from './request-limits.js';
import { RestApi } from './rest-api.js';

export const restFeature: CoreFeature = {
  services: [ErrorFilter, LargeBodies, RequestLimits, RestApi],
};
