import type { CoreFeature } from '../core-feature.js';
import { ClusterQueues } from './cluster-queues.js';
import { ClusterController } from './cluster.controller.js';

export const clusterFeature: CoreFeature = {
  controllers: [ClusterController],
  services: [ClusterQueues],
};
