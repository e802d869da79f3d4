import { ENTITY_TYPES, type EntityType, type RuleMessage } from '@thornbill/model';
import {
  FALSE,
  type NodeBehaviour,
  type Outcome,
  routeTo,
  RuleNode,
  TRUE,
} from '@thornbill/rule-engine';
import { z } from 'zod';
import { noConfiguration, textList } from '../configuration-fields.js';

const configuration = z.object({
  originatorTypes: textList.describe('The entity types that give `True`.'),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.filter.TbOriginatorTypeFilterNode',
  name: 'entity type filter',
  category: 'FILTER',
  description: "Whether the originator's type is one of those listed.",
  labels: ['True', 'False'],
  configuration,
  defaults: { originatorTypes: ['DEVICE'] },
})
export class EntityTypeFilter implements NodeBehaviour {
  constructor(private readonly settings: z.output<typeof configuration>) {}

  onMessage({ originator }: RuleMessage): Outcome {
    return this.settings.originatorTypes.includes(originator.entityType) ? TRUE : FALSE;
  }
}

const IRREGULAR: Partial<Record<EntityType, string>> = {
  ENTITY_VIEW: 'Entity View',
  AI_MODEL: 'AI model',
  TB_RESOURCE: 'Resource',
};

function labelOf(type: EntityType): string {
  return IRREGULAR[type] ?? type.charAt(0) + type.slice(1).toLowerCase().replaceAll('_', ' ');
}

@RuleNode({
  type: 'org.thingsboard.rule.engine.filter.TbOriginatorTypeSwitchNode',
  name: 'entity type switch',
  category: 'FILTER',
  description: "Routes by the originator's type.",
  labels: ENTITY_TYPES.map(labelOf),
  configuration: noConfiguration,
})
export class EntityTypeSwitch implements NodeBehaviour {
  onMessage({ originator }: RuleMessage): Outcome {
    return routeTo(labelOf(originator.entityType));
  }
}
