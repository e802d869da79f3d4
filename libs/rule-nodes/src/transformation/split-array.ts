import { parseJson, type RuleMessage, stringifyJson } from '@thornbill/model';
import {
  failure,
  type NodeBehaviour,
  type Outcome,
  RuleNode,
  SUCCESS,
} from '@thornbill/rule-engine';
import { splitInto } from '../common/split-into.js';
import { noConfiguration } from '../configuration-fields.js';

@RuleNode({
  type: 'org.thingsboard.rule.engine.transform.TbSplitArrayMsgNode',
  name: 'split array msg',
  category: 'TRANSFORMATION',
  description: 'Makes a message of each element of the body.',
  labels: SUCCESS.labels,
  configuration: noConfiguration,
})
export class SplitArray implements NodeBehaviour {
  onMessage(message: RuleMessage): Outcome {
    const body = parseJson(message.data);
    if (!Array.isArray(body)) return failure(new Error('The body is not a JSON array'));
    return splitInto(
      message,
      body.map((element) => ({ data: stringifyJson(element) })),
    );
  }
}
