import { BadInputError, type RuleMessage } from '@thornbill/model';
import { ServiceBus } from '@thornbill/queue';
import {
  type NodeBehaviour,
  type NodeContext,
  type Outcome,
  RuleNode,
  SUCCESS,
} from '@thornbill/rule-engine';
import { z } from 'zod';
import { metadataKey, replyAddress } from './reply-address.js';

const configuration = z.object({
  serviceIdMetaDataAttribute: metadataKey('serviceId').describe(
    "The metadata key that names the device's transport.",
  ),
  sessionIdMetaDataAttribute: metadataKey('sessionId').describe(
    "The metadata key that holds the session's id.",
  ),
  requestIdMetaDataAttribute: metadataKey('requestId').describe(
    "The metadata key that holds the call's id.",
  ),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.rpc.TbSendRPCReplyNode',
  name: 'rpc call reply',
  category: 'ACTION',
  description: 'Sends the body to the device session that made the call.',
  labels: SUCCESS.labels,
  configuration,
  defaults: configuration.parse({}),
})
export class RpcCallReply implements NodeBehaviour {
  private readonly bus: ServiceBus;

  constructor(
    private readonly settings: z.output<typeof configuration>,
    private readonly context: NodeContext,
  ) {
    this.bus = context.use(ServiceBus);
  }

  async onMessage(message: RuleMessage): Promise<Outcome> {
    const { originator, data: text } = message;
    const read = (key: string): string => replyAddress(message, key);
    if (originator.entityType !== 'DEVICE')
      throw new BadInputError('Message originator is not a device entity!');
    const requestId = Number(read(this.settings.requestIdMetaDataAttribute));
    if (requestId !== (requestId | 0))
      throw new BadInputError('The request id is not a 32-bit integer');
    // The tenant is the chain's, whatever the metadata says, and the transport holds the session to it.
    await this.bus.send(read(this.settings.serviceIdMetaDataAttribute), {
      kind: 'toSession',
      tenantId: this.context.tenantId,
      deviceId: originator.id,
      sessionId: read(this.settings.sessionIdMetaDataAttribute),
      push: { kind: 'rpcAnswer', requestId, text },
    });
    return SUCCESS;
  }
}
