import { POST_ATTRIBUTES, POST_TELEMETRY, type RuleMessage } from '@thornbill/model';
import { FALSE, type NodeBehaviour, type Outcome, RuleNode, TRUE } from '@thornbill/rule-engine';
import { z } from 'zod';
import { textList } from '../configuration-fields.js';

const configuration = z.object({
  messageTypes: textList.describe('The message types that give `True`.'),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.filter.TbMsgTypeFilterNode',
  name: 'message type filter',
  category: 'FILTER',
  description: "Whether the message's type is one of those listed.",
  labels: ['True', 'False'],
  configuration,
  defaults: { messageTypes: [POST_ATTRIBUTES, POST_TELEMETRY, 'TO_SERVER_RPC_REQUEST'] },
})
export class MessageTypeFilter implements NodeBehaviour {
  constructor(private readonly settings: z.output<typeof configuration>) {}

  onMessage({ type }: RuleMessage): Outcome {
    return this.settings.messageTypes.includes(type) ? TRUE : FALSE;
  }
}
