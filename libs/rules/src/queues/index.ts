import { Feature, QueueAssignment, QueueRoutes } from '@thornbill/entities';
import { createQueueStats } from './migrations/create-queue-stats.js';
import { StoredQueueRoutes } from './queue-routes.js';
import { queueStatsKind } from './queue-stats.js';
import { QueueStatsService } from './queue-stats.service.js';
import { queueKind } from './queue.js';
import { QueueService } from './queue.service.js';

export * from './queue-stats.js';
export * from './queue-stats.service.js';
export * from './queue.js';
export { QueueService } from './queue.service.js';

export const queuesFeature = new Feature({
  kinds: [queueKind, queueStatsKind],
  migrations: [createQueueStats],
  services: [
    QueueService,
    QueueStatsService,
    { provide: QueueAssignment, useExisting: QueueService },
    { provide: QueueRoutes, useClass: StoredQueueRoutes },
  ],
});
