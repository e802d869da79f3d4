import { Feature } from '../common/feature.js';
import { Viewers } from './viewers.js';

export * from './viewers.js';

export const viewersFeature = new Feature({ services: [Viewers] });
