import { Feature } from '../common/feature.js';
import { ImageReader } from './image-reader.js';
import { createResources } from './migrations/create-resources.js';
import { ResourceTransfer } from './resource-transfer.js';
import { resourceKind } from './resource.js';
import { ResourceService } from './resource.service.js';

export { type ImageDescriptor, SVG } from './image-reader.js';
export { ResourceInUseError } from './references.js';
export * from './resource-transfer.js';
export * from './resource.js';
export * from './resource.service.js';
export type { FileRef } from './stored-file.js';

export const resourcesFeature = new Feature({
  kinds: [resourceKind],
  tables: [{ table: 'resource_piece', deletion: 'slices' }],
  migrations: [createResources],
  services: [ImageReader, ResourceService, ResourceTransfer],
});
