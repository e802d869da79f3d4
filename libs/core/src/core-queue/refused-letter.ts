import type { CoreMessage, RefusedPayload } from '@thornbill/messages';
import type { FailedMessage } from '@thornbill/rules';
import { isUtf8 } from 'node:buffer';

/** The dead letter in which a tenant reads what a device published in vain. */
export function refusedLetter(
  { tenantId, entityId }: CoreMessage,
  { id, receivedUs, topic, payload, cause }: RefusedPayload,
): FailedMessage {
  const encoding = isUtf8(payload) ? 'utf8' : 'base64';
  const message = {
    id,
    tenantId,
    originator: entityId,
    senderId: entityId.id,
    type: 'REFUSED_PUBLISH',
    ts: Date.now(),
    receivedUs,
    metadata: { mqttTopic: topic, encoding },
    data: Buffer.from(payload).toString(encoding),
  };
  return { message, error: new Error(cause) };
}
