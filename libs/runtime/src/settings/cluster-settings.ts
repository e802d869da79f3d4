import { flag } from './fields.js';

export const clusterSettings = {
  ZOOKEEPER_ENABLED: flag(false, 'Joins a cluster. When off, this process owns every partition.'),
};
