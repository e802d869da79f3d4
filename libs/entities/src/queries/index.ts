import { Feature } from '../common/feature.js';
import { AlarmQueryService } from './alarm-query.service.js';
import { EntityQueryService } from './entity-query.service.js';
import { FilterResolver } from './filter-resolver.js';
import { createQueryTimeLimit } from './migrations/create-query-time-limit.js';
import { SearchRunner } from './search-runner.js';

export * from './alarm-query.service.js';
export * from './entity-query.service.js';
export * from './query.js';

export const queriesFeature = new Feature({
  migrations: [createQueryTimeLimit],
  services: [AlarmQueryService, EntityQueryService, FilterResolver, SearchRunner],
});
