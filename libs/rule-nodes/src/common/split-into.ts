import type { RuleMessage } from '@thornbill/model';
import { allOf, derivedMessage, type Outcome, success } from '@thornbill/rule-engine';

/** One message becomes several, each on a branch of its own. */
export function splitInto(source: RuleMessage, parts: readonly Partial<RuleMessage>[]): Outcome {
  if (parts.length === 1) return success({ ...source, ...parts[0] });
  return allOf(parts.map((part, index) => success(derivedMessage(source, index, part))));
}
