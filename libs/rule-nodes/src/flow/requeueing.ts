import {
  type NodeBehaviour,
  type NodeContext,
  type Outcome,
  RuleNode,
  SUCCESS,
} from '@thornbill/rule-engine';
import { noConfiguration } from '../configuration-fields.js';

@RuleNode({
  type: 'org.thingsboard.rule.engine.flow.TbAckNode',
  name: 'acknowledge',
  category: 'FLOW',
  description: "Frees the message's place in its queue, by queueing it again to go on from here.",
  labels: SUCCESS.labels,
  configuration: noConfiguration,
})
export class Acknowledge implements NodeBehaviour {
  onMessage(): Outcome {
    return { ...SUCCESS, via: { kind: 'queue' } };
  }
}

@RuleNode({
  type: 'org.thingsboard.rule.engine.flow.TbCheckpointNode',
  name: 'checkpoint',
  category: 'FLOW',
  description: "Moves the message to the node's queue.",
  labels: SUCCESS.labels,
  hasQueueName: true,
  configuration: noConfiguration,
  upgrades: [() => undefined],
})
export class Checkpoint implements NodeBehaviour {
  constructor(
    _configuration: unknown,
    private readonly context: NodeContext,
  ) {}

  onMessage(): Outcome {
    return { ...SUCCESS, via: { kind: 'queue', queueName: this.context.queueName } };
  }
}
