import {
  type Direction,
  NotFoundError,
  type RelationKey,
  RelationService,
} from '@thornbill/entities';
import { BadInputError, ENTITY_TYPES, type EntityId, type RuleMessage } from '@thornbill/model';
import {
  type OldConfiguration,
  type Outcome,
  RuleNode,
  success,
  SUCCESS,
} from '@thornbill/rule-engine';
import { z } from 'zod';
import type { Entities } from '../common/entities.js';
import { EntityNode } from '../common/entity-node.js';
import { findOrCreate } from '../common/find-or-create.js';
import { expand } from '../common/patterns.js';
import { directionField, invertDirection, neighbours } from '../common/relations-query.js';
import { booleanField, textField } from '../configuration-fields.js';

const target = z.object({
  direction: directionField.describe(
    '`FROM` is a relation from the originator, and `TO` one to it.',
  ),
  relationType: z.string().min(1).describe("The relation's type. A pattern."),
  entityNamePattern: textField.describe("The other entity's name. A pattern."),
  entityTypePattern: textField.describe(
    'The profile of a device or an asset that is created. A pattern.',
  ),
});
const creating = target.extend({
  entityType: z.enum(ENTITY_TYPES).describe("The other entity's type."),
  createEntityIfNotExists: booleanField.describe('Creates the other entity if none has that name.'),
  removeCurrentRelations: booleanField.describe(
    "Deletes the originator's other relations of this type and direction.",
  ),
  changeOriginatorToRelatedEntity: booleanField.describe(
    "Makes the other entity the message's originator.",
  ),
});
const deleting = target.extend({
  entityType: z.enum(ENTITY_TYPES).nullish().describe("The other entity's type."),
  deleteForSingleEntity: booleanField.describe('Deletes only the relation with the named entity.'),
});

function upgrade(old: OldConfiguration): void {
  if ('entityCacheExpiration' in old) invertDirection(old);
  delete old.entityCacheExpiration;
}

const COMMON = { category: 'ACTION', labels: SUCCESS.labels, upgrades: [upgrade] } as const;
const DEFAULTS = {
  direction: 'FROM',
  relationType: 'Contains',
  entityType: null,
  entityNamePattern: '',
  entityTypePattern: null,
};

@RuleNode({
  ...COMMON,
  type: 'org.thingsboard.rule.engine.action.TbCreateRelationNode',
  name: 'create relation',
  description: 'Relates the originator to a named entity, which it can create.',
  configuration: creating,
  defaults: {
    ...DEFAULTS,
    createEntityIfNotExists: false,
    removeCurrentRelations: false,
    changeOriginatorToRelatedEntity: false,
  },
})
export class CreateRelation extends EntityNode<typeof creating> {
  async onMessage(message: RuleMessage): Promise<Outcome> {
    const { entities, settings } = this;
    const { entityType, direction } = settings;
    const { originator } = message;
    const name = expand(settings.entityNamePattern, message);
    const other = await (settings.createEntityIfNotExists
      ? findOrCreate(
          entities,
          message,
          entityType,
          name,
          expand(settings.entityTypePattern, message),
        )
      : entities.getNamed(entityType, name));
    const type = expand(settings.relationType, message);
    const key = keyOf(originator, direction, type, other);
    await entities.call(
      RelationService,
      async (relations, scope) => (await relations.find(scope, key)) ?? relations.save(scope, key),
    );
    if (settings.removeCurrentRelations)
      await unlink(entities, originator, direction, type, ({ id }) => id !== other.id);
    return settings.changeOriginatorToRelatedEntity
      ? success({ ...message, originator: other })
      : SUCCESS;
  }
}

@RuleNode({
  ...COMMON,
  type: 'org.thingsboard.rule.engine.action.TbDeleteRelationNode',
  name: 'delete relation',
  description:
    "Deletes the originator's relation with a named entity, or all of a type and direction.",
  configuration: deleting,
  defaults: { ...DEFAULTS, deleteForSingleEntity: false },
})
export class DeleteRelation extends EntityNode<typeof deleting> {
  async onMessage(message: RuleMessage): Promise<Outcome> {
    const { entities } = this;
    const { deleteForSingleEntity, entityType, entityNamePattern, direction, relationType } =
      this.settings;
    let only: EntityId | undefined;
    if (deleteForSingleEntity) {
      if (!entityType) throw new BadInputError('entityType is missing');
      only = await entities.getNamed(entityType, expand(entityNamePattern, message));
    }
    await unlink(
      entities,
      message.originator,
      direction,
      expand(relationType, message),
      ({ id }) => only === undefined || id === only.id,
    );
    return SUCCESS;
  }
}

function keyOf(own: EntityId, direction: Direction, type: string, other: EntityId): RelationKey {
  const [from, to] = direction === 'FROM' ? [own, other] : [other, own];
  return { from, to, type, typeGroup: 'COMMON' };
}

async function unlink(
  entities: Entities,
  own: EntityId,
  direction: Direction,
  type: string,
  picks: (other: EntityId) => boolean,
): Promise<void> {
  for (const other of (await neighbours(entities, own, direction, type)).filter(picks)) {
    try {
      await entities.call(RelationService, (relations, scope) =>
        relations.delete(scope, keyOf(own, direction, type, other)),
      );
    } catch (error) {
      if (!(error instanceof NotFoundError)) throw error;
    }
  }
}
