import type { EntityId, RuleMessage } from '@thornbill/model';
import type { NodeContext } from '@thornbill/rule-engine';
import { nextReceiveTimeUs } from '@thornbill/runtime';
import type { ScriptInput } from '@thornbill/scripting';
import { randomUUID } from 'node:crypto';

/** Node's timers take no longer period. */
export const MAX_PERIOD_SECONDS = 2_147_483;

/** A message that a node makes by itself, for `NodeContext.emit`. */
export function ownMessage(
  { tenantId }: NodeContext,
  originator: EntityId,
  content: ScriptInput,
): RuleMessage {
  return {
    id: randomUUID(),
    tenantId,
    originator,
    ts: Date.now(),
    receivedUs: nextReceiveTimeUs(),
    ...content,
  };
}
