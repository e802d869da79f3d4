import type { Json } from '@thornbill/model';
import { type Outcome, RuleNode } from '@thornbill/rule-engine';
import { asLabels } from '@thornbill/scripting';
import {
  checkAnsweringScript,
  scriptConfiguration,
  scriptDefaults,
} from '../common/node-script.js';
import { ScriptNode } from '../common/script-node.js';

@RuleNode({
  type: 'org.thingsboard.rule.engine.filter.TbJsSwitchNode',
  name: 'switch',
  category: 'FILTER',
  description: 'Routes by the label, or the labels, that a script returns.',
  labels: [],
  hasCustomLabels: true,
  configuration: scriptConfiguration,
  check: checkAnsweringScript,
  defaults: scriptDefaults("return msg.temperature > 20 ? ['warm'] : ['cold'];"),
})
export class ScriptSwitch extends ScriptNode {
  protected outcomeOf(result: Json): Outcome {
    return { labels: asLabels(result) };
  }
}
