import { authorOf } from '@thornbill/entities';
import { ATTRIBUTE_SCOPES, keyProblem, type RuleMessage } from '@thornbill/model';
import { type Outcome, RuleNode, SUCCESS } from '@thornbill/rule-engine';
import { whenDone } from '@thornbill/runtime';
import { TelemetryWriter } from '@thornbill/telemetry';
import { z } from 'zod';
import { scopeFor } from '../common/attribute-scope.js';
import { EntityNode } from '../common/entity-node.js';
import { expand } from '../common/patterns.js';
import { booleanField, textList } from '../configuration-fields.js';

const configuration = z.object({
  scope: z.enum(ATTRIBUTE_SCOPES).describe('The scope of the attributes.'),
  keys: textList.describe('The keys to delete. Each is a pattern.'),
  sendAttributesDeletedNotification: booleanField.describe(
    'Also sends an `ATTRIBUTES_DELETED` message to the rule engine.',
  ),
  notifyDevice: booleanField.describe(
    'Tells the device of deleted shared attributes. So does the metadata `notifyDevice`.',
  ),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.telemetry.TbMsgDeleteAttributesNode',
  name: 'delete attributes',
  category: 'ACTION',
  description: 'Deletes attributes of the originator. Metadata `scope` overrides the scope.',
  labels: SUCCESS.labels,
  configuration,
  defaults: {
    scope: 'SERVER_SCOPE',
    keys: [],
    sendAttributesDeletedNotification: false,
    notifyDevice: false,
  },
})
export class DeleteAttributes extends EntityNode<typeof configuration> {
  private readonly writer = this.context.use(TelemetryWriter);

  async onMessage(message: RuleMessage): Promise<Outcome> {
    const { settings } = this;
    const {
      originator: { id: entityId, entityType },
      receivedUs,
      metadata,
    } = message;
    const scope = scopeFor(message, settings.scope);
    const keys = settings.keys.map((key) => expand(key, message)).filter((key) => !keyProblem(key));
    if (keys.length === 0) return SUCCESS;
    const notifyDevice = settings.notifyDevice || metadata.notifyDevice?.toLowerCase() === 'true';
    const values = new Map(keys.map((key) => [key, null]));
    const change = {
      tenantId: this.context.tenantId,
      entityId,
      entityType,
      author: authorOf(this.context.scope),
      scope,
      receivedUs,
      values,
      notifyDevice,
    };
    await whenDone((done) => this.writer.saveAttributes(change, done));
    if (settings.sendAttributesDeletedNotification)
      await this.entities.announce(
        message,
        'ATTRIBUTES_DELETED',
        JSON.stringify({ attributes: keys }),
        { metadata: { scope } },
      );
    return SUCCESS;
  }
}
