import { deriveId, type RuleMessage } from '@thornbill/model';

/**
 * A new message that another gave rise to. `purpose` tells it from the others that the node makes
 * of the same one. A replay makes the same id, and keeps the receive time that orders its writes.
 */
export function derivedMessage(
  source: RuleMessage,
  purpose: string | number,
  changes: Partial<RuleMessage> = {},
): RuleMessage {
  return { ...source, id: deriveId(source.id, purpose), ...changes };
}
