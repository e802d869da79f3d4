import type { RuleMessage } from '@thornbill/model';
import { FALSE, type NodeBehaviour, type Outcome, RuleNode, TRUE } from '@thornbill/rule-engine';
import { z } from 'zod';
import { membersOf } from '../common/body.js';
import { booleanField, textList } from '../configuration-fields.js';

const configuration = z.object({
  messageNames: textList.describe('The keys to look for in the body.'),
  metadataNames: textList.describe('The keys to look for in the metadata.'),
  checkAllKeys: booleanField.describe('Requires all of them. Otherwise one is enough.'),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.filter.TbCheckMessageNode',
  name: 'check fields presence',
  category: 'FILTER',
  description: 'Whether all, or any, of the named keys are in the body and the metadata.',
  labels: ['True', 'False'],
  configuration,
  defaults: { messageNames: [], metadataNames: [], checkAllKeys: true },
})
export class CheckFields implements NodeBehaviour {
  constructor(private readonly settings: z.output<typeof configuration>) {}

  onMessage(message: RuleMessage): Outcome {
    const { messageNames, metadataNames, checkAllKeys } = this.settings;
    const members = messageNames.length > 0 ? membersOf(message) : undefined;
    const present = [
      ...messageNames.map((name) => members?.has(name) ?? false),
      ...metadataNames.map((name) => Object.hasOwn(message.metadata, name)),
    ];
    return (checkAllKeys ? !present.includes(false) : present.includes(true)) ? TRUE : FALSE;
  }
}
