import { Feature } from '../common/feature.js';
import { Operators } from './operators.js';
import { Viewers } from './viewers.js';

export * from './operators.js';
export * from './viewers.js';

export const viewersFeature = new Feature({ services: [Operators, Viewers] });
