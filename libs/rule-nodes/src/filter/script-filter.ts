import type { Json } from '@thornbill/model';
import { FALSE, type Outcome, RuleNode, TRUE } from '@thornbill/rule-engine';
import { asBoolean } from '@thornbill/scripting';
import {
  checkAnsweringScript,
  scriptConfiguration,
  scriptDefaults,
} from '../common/node-script.js';
import { ScriptNode } from '../common/script-node.js';

@RuleNode({
  type: 'org.thingsboard.rule.engine.filter.TbJsFilterNode',
  name: 'script',
  category: 'FILTER',
  description: 'Routes by the boolean that a script returns.',
  labels: ['True', 'False'],
  configuration: scriptConfiguration,
  check: checkAnsweringScript,
  defaults: scriptDefaults('return msg.temperature > 20;'),
})
export class ScriptFilter extends ScriptNode {
  protected outcomeOf(result: Json): Outcome {
    return asBoolean(result) ? TRUE : FALSE;
  }
}
