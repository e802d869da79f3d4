import { originatorOf } from '@thornbill/entities';
import { BadInputError, ENTITY_TYPES, type EntityId, type RuleMessage } from '@thornbill/model';
import { type Outcome, RuleNode, success, SUCCESS } from '@thornbill/rule-engine';
import { z } from 'zod';
import { Alarms } from '../alarms/alarms.js';
import { EntityNode } from '../common/entity-node.js';
import { expand } from '../common/patterns.js';
import { DEFAULT_QUERY, firstRelated, relationsQuery } from '../common/relations-query.js';
import { textField } from '../configuration-fields.js';

const configuration = z.object({
  originatorSource: z
    .enum(['CUSTOMER', 'TENANT', 'RELATED', 'ALARM_ORIGINATOR', 'ENTITY'])
    .describe('Which entity becomes the originator.'),
  relationsQuery: relationsQuery
    .nullish()
    .describe('With `RELATED`, how to search for it. The first match is taken.'),
  entityType: z.enum(ENTITY_TYPES).nullish().describe('With `ENTITY`, its type.'),
  entityNamePattern: textField.describe('With `ENTITY`, its name. A pattern.'),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.transform.TbChangeOriginatorNode',
  name: 'change originator',
  category: 'TRANSFORMATION',
  description:
    "Makes the customer, the tenant, a related or named entity, or an alarm's originator the originator.",
  labels: SUCCESS.labels,
  configuration,
  defaults: {
    originatorSource: 'CUSTOMER',
    relationsQuery: DEFAULT_QUERY,
    entityType: null,
    entityNamePattern: null,
  },
})
export class ChangeOriginator extends EntityNode<typeof configuration> {
  private readonly alarms = new Alarms(this.context);

  async onMessage(message: RuleMessage): Promise<Outcome> {
    return success({ ...message, originator: await this.find(message) });
  }

  private async find(message: RuleMessage): Promise<EntityId> {
    const { entities } = this;
    const {
      originatorSource: source,
      relationsQuery: query,
      entityType,
      entityNamePattern,
    } = this.settings;
    const { originator } = message;
    if (source === 'TENANT') return entities.tenant;
    if (source === 'CUSTOMER') return entities.customerOf(originator);
    if (source === 'RELATED' && query) return firstRelated(entities, originator, query);
    if (source === 'ENTITY' && entityType)
      return entities.getNamed(entityType, expand(entityNamePattern, message));
    const alarm = source === 'ALARM_ORIGINATOR' ? await this.alarms.find(originator.id) : null;
    if (alarm === null) throw new BadInputError(`The source ${source} gives no originator`);
    return originatorOf(alarm);
  }
}
