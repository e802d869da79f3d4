import { ENTITY_FEATURES, featuresIn } from '@thornbill/entities';
import * as features from './features.js';

export * from './features.js';

/** All features of the domain. `entities` cannot run without those of this library. */
export const FEATURES = [...ENTITY_FEATURES, ...featuresIn(features)];
