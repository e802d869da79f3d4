import { RuleMessages } from '@thornbill/entities';
import { CHAIN_INPUT_NODE, CHAIN_OUTPUT_NODE, type RuleMessage, type Uuid } from '@thornbill/model';
import {
  type NodeBehaviour,
  type NodeContext,
  NodeDefinitionError,
  type Outcome,
  RuleNode,
} from '@thornbill/rule-engine';
import { RuleChainService } from '@thornbill/rules';
import { z } from 'zod';
import { booleanField, noConfiguration } from '../configuration-fields.js';

const configuration = z.object({
  ruleChainId: z.guid().toLowerCase().describe('The chain to call.'),
  forwardMsgToDefaultRuleChain: booleanField.describe(
    "Calls the chain of the originator's profile instead, if the profile names one.",
  ),
});

@RuleNode({
  type: CHAIN_INPUT_NODE,
  name: 'rule chain',
  category: 'FLOW',
  description:
    'Sends the message through another chain. It returns with the name of the output node that it reaches.',
  labels: [],
  hasCustomLabels: true,
  configuration,
  defaults: { ruleChainId: null, forwardMsgToDefaultRuleChain: false },
  upgrades: [(old) => (old.forwardMsgToDefaultRuleChain ??= false)],
})
export class ChainInput implements NodeBehaviour {
  readonly waitsFor = 'queries';

  constructor(
    private readonly settings: z.output<typeof configuration>,
    private readonly context: NodeContext,
  ) {}

  async start(): Promise<void> {
    const { ruleChainId: id } = this.settings;
    if ((await this.context.use(RuleChainService).find(this.context.scope, { id })) === null) {
      throw new NodeDefinitionError(`The rule chain ${id} is not found`);
    }
  }

  onMessage(message: RuleMessage): Outcome | Promise<Outcome> {
    if (!this.settings.forwardMsgToDefaultRuleChain) return this.call(undefined);
    return this.context
      .use(RuleMessages)
      .route(message)
      .then((routed) => this.call(routed.message.ruleChainId));
  }

  private call(preferredChainId: Uuid | undefined): Outcome {
    return {
      labels: [],
      via: { kind: 'call', ruleChainId: preferredChainId ?? this.settings.ruleChainId },
    };
  }
}

@RuleNode({
  type: CHAIN_OUTPUT_NODE,
  name: 'output',
  category: 'FLOW',
  description:
    "Returns the message to the chain that called this one, with this node's name as the label.",
  labels: [],
  configuration: noConfiguration,
})
export class ChainOutput implements NodeBehaviour {
  private readonly outcome: Outcome;

  constructor(_configuration: unknown, { nodeName }: NodeContext) {
    this.outcome = { labels: [nodeName], via: { kind: 'return' } };
  }

  onMessage(): Outcome {
    return this.outcome;
  }
}
