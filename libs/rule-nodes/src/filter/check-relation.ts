import type { RuleMessage } from '@thornbill/model';
import { ANY_VALUE, FALSE, type Outcome, RuleNode, TRUE } from '@thornbill/rule-engine';
import { z } from 'zod';
import { EntityNode } from '../common/entity-node.js';
import { directionField, invertDirection, neighbours } from '../common/relations-query.js';
import { booleanField, textField } from '../configuration-fields.js';

const configuration = z.object({
  direction: directionField.describe(
    '`FROM` is a relation from the originator, and `TO` one to it.',
  ),
  relationType: textField.describe("The relation's type."),
  checkForSingleEntity: booleanField.describe('Requires the relation to be with `entityId`.'),
  entityId: textField.describe("The other entity's id."),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.filter.TbCheckRelationNode',
  name: 'check relation presence',
  category: 'FILTER',
  description: 'Tests whether the originator has a direct relation, with one entity or with any.',
  labels: ['True', 'False'],
  configuration,
  harmless: { entityType: ANY_VALUE },
  defaults: {
    direction: 'FROM',
    relationType: 'Contains',
    checkForSingleEntity: true,
    entityType: null,
    entityId: null,
  },
  upgrades: [invertDirection],
})
export class CheckRelation extends EntityNode<typeof configuration> {
  async onMessage({ originator }: RuleMessage): Promise<Outcome> {
    const { direction, relationType, checkForSingleEntity, entityId } = this.settings;
    const related = await neighbours(this.entities, originator, direction, relationType);
    return related.some(({ id }) => !checkForSingleEntity || id === entityId.toLowerCase())
      ? TRUE
      : FALSE;
  }
}
