import { Feature } from '../common/feature.js';
import { DeviceTasks } from './device-tasks.js';

export * from './device-tasks.js';

export const deviceTasksFeature = new Feature({
  services: [DeviceTasks],
});
