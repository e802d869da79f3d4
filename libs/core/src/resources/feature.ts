import type { CoreFeature } from '../core-feature.js';
import { ImageController } from './image.controller.js';
import { ResourceDownloadController } from './resource-download.controller.js';
import { ResourceReplies } from './resource-replies.js';
import { ResourceController } from './resource.controller.js';

export const resourcesFeature: CoreFeature = {
  controllers: [ImageController, ResourceController, ResourceDownloadController],
  services: [ResourceReplies],
};
