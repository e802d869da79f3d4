import type { CoreFeature } from '../core-feature.js';
import { RelationController } from './relation.controller.js';

export const relationsFeature: CoreFeature = { controllers: [RelationController] };
