import { BadInputError, type EntityType } from '@thornbill/model';
import type { EntityKind } from './entity-kind.js';
import type { Feature } from './feature.js';
import type { Entity } from './table.js';

/** What all features declare, for the code that serves every one of them. */
export class FeatureRegistry {
  /** Those that a call may name by type and id. */
  readonly kinds: readonly EntityKind<Entity>[];

  constructor(features: readonly Feature[]) {
    this.kinds = features.flatMap(({ kinds }) => kinds).filter(({ isPrivate }) => !isPrivate);
  }

  kindOf(entityType: EntityType): EntityKind<Entity> {
    const kind = this.kinds.find(({ type }) => type === entityType);
    if (kind === undefined) throw new BadInputError(`Entity type ${entityType} is not supported`);
    return kind;
  }
}
