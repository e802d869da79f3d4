import type { RuleMessage } from '@thornbill/model';
import { entityIdOf, optionalUuidOf, uuidOf } from './checked-ids.js';
import { type Codec, codecOf } from './codec.js';
import { thornbill } from './generated/proto.js';

/** The largest message that either queue takes. */
export const MAX_MESSAGE_BYTES = 8 * 1024 * 1024;

export const ruleMessageCodec: Codec<RuleMessage> = codecOf(
  thornbill.RuleMessage,
  toRuleMessageFields,
  toRuleMessage,
);

export function toRuleMessageFields(
  message: RuleMessage,
): Parameters<typeof thornbill.RuleMessage.encode>[0] {
  return {
    id: message.id,
    tenantId: message.tenantId,
    customerId: message.customerId,
    originatorType: message.originator.entityType,
    originatorId: message.originator.id,
    type: message.type,
    ts: message.ts,
    receivedUs: message.receivedUs,
    metadata: message.metadata,
    data: message.data,
    ruleChainId: message.ruleChainId,
    ruleNodeId: message.ruleNodeId,
    labels: message.labels?.slice(),
    failure: message.failure,
    callers: message.callers?.slice(),
    executions: message.executions,
  };
}

export function toRuleMessage(fields: object): RuleMessage {
  const decoded = fields as thornbill.RuleMessage;
  return {
    id: uuidOf(decoded.id),
    tenantId: uuidOf(decoded.tenantId),
    customerId: optionalUuidOf(decoded.customerId),
    originator: entityIdOf(decoded.originatorType, decoded.originatorId),
    type: decoded.type,
    ts: decoded.ts,
    receivedUs: decoded.receivedUs,
    metadata: decoded.metadata,
    data: decoded.data,
    ruleChainId: optionalUuidOf(decoded.ruleChainId),
    ruleNodeId: optionalUuidOf(decoded.ruleNodeId),
    labels: decoded.labels.length > 0 ? decoded.labels : undefined,
    failure: decoded.failure || undefined,
    callers: decoded.callers.length > 0 ? decoded.callers : undefined,
    executions: decoded.executions || undefined,
  };
}
