import type { RuleMessage } from '@thornbill/model';
import { ServiceBus } from '@thornbill/queue';
import { type Outcome, RuleNode, SUCCESS } from '@thornbill/rule-engine';
import { z } from 'zod';
import { EntityNode } from '../common/entity-node.js';
import { metadataKey, replyAddress } from './reply-address.js';

const configuration = z.object({
  serviceIdMetaDataAttribute: metadataKey('serviceId').describe(
    'The metadata key that names the service at which the caller waits.',
  ),
  requestIdMetaDataAttribute: metadataKey('requestUUID').describe(
    "The metadata key that holds the call's id.",
  ),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.rest.TbSendRestApiCallReplyNode',
  name: 'rest call reply',
  category: 'ACTION',
  description: 'Answers a call of `/api/rule-engine` with the body.',
  labels: SUCCESS.labels,
  configuration,
  defaults: configuration.parse({}),
})
export class RestCallReply extends EntityNode<typeof configuration> {
  private readonly bus = this.context.use(ServiceBus);

  async onMessage(message: RuleMessage): Promise<Outcome> {
    const { serviceIdMetaDataAttribute, requestIdMetaDataAttribute } = this.settings;
    // The tenant is the chain's, whatever the metadata says, and tb-core holds the call to it.
    await this.bus.send(replyAddress(message, serviceIdMetaDataAttribute), {
      kind: 'rpcOutcome',
      tenantId: this.context.tenantId,
      rpcId: replyAddress(message, requestIdMetaDataAttribute),
      outcome: 'OK',
      text: message.data,
    });
    return SUCCESS;
  }
}
