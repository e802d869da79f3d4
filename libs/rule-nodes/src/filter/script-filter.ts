import type { Json } from '@thornbill/model';
import { FALSE, type Outcome, RuleNode, TRUE } from '@thornbill/rule-engine';
import { asBoolean } from '@thornbill/scripting';
import { checkNodeScript, scriptConfiguration, scriptDefaults } from '../common/node-script.js';
import { ScriptNode } from '../common/script-node.js';

@RuleNode({
  type: 'org.thingsboard.rule.engine.filter.TbJsFilterNode',
  name: 'script',
  category: 'FILTER',
  description: 'Routes by the boolean that a script returns.',
  labels: ['True', 'False'],
  configuration: scriptConfiguration,
  check: checkNodeScript,
  defaults: scriptDefaults('return msg.temperature > 20;'),
})
export class ScriptFilter extends ScriptNode {
  protected outcomeOf(result: Json): Outcome {
    return asBoolean(result) ? TRUE : FALSE;
  }
}
