import {
  type NodeBehaviour,
  type NodeClass,
  type Outcome,
  RuleNode,
  SUCCESS,
} from '@thornbill/rule-engine';
import { noConfiguration } from '../configuration-fields.js';

function passThrough(className: string, name: string): NodeClass {
  @RuleNode({
    type: `org.thingsboard.rule.engine.transaction.${className}`,
    name,
    category: 'ACTION',
    description: 'Passes the message on, as in ThingsBoard. Use a sequential queue to keep order.',
    labels: SUCCESS.labels,
    configuration: noConfiguration,
  })
  class PassThrough implements NodeBehaviour {
    onMessage(): Outcome {
      return SUCCESS;
    }
  }
  return PassThrough;
}

export const SynchronizationStart = passThrough(
  'TbSynchronizationBeginNode',
  'synchronization start',
);
export const SynchronizationEnd = passThrough('TbSynchronizationEndNode', 'synchronization end');
