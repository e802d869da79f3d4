import type { Json } from '@thornbill/model';
import { type Outcome, RuleNode, SUCCESS } from '@thornbill/rule-engine';
import { Logger } from '@thornbill/runtime';
import { asText } from '@thornbill/scripting';
import { checkNodeScript, scriptConfiguration, scriptDefaults } from '../common/node-script.js';
import { ScriptNode } from '../common/script-node.js';

const MAX_LENGTH = 4096;

@RuleNode({
  type: 'org.thingsboard.rule.engine.action.TbLogNode',
  name: 'log',
  category: 'ACTION',
  description: "Writes what a script returns to the server's log.",
  labels: SUCCESS.labels,
  configuration: scriptConfiguration,
  check: checkNodeScript,
  defaults: scriptDefaults("return msgType + ' ' + JSON.stringify(msg);"),
})
export class Log extends ScriptNode {
  private readonly logger = this.context.use(Logger);

  protected outcomeOf(result: Json): Outcome {
    const { tenantId, nodeId } = this.context;
    this.logger.info(
      { tenantId, nodeId, text: asText(result).slice(0, MAX_LENGTH) },
      'A rule chain logs',
    );
    return SUCCESS;
  }
}
