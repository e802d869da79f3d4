import { DeviceService } from '@thornbill/entities';
import { type EntityId, JsonText, type RuleMessage } from '@thornbill/model';
import { type Outcome, RuleNode, success, SUCCESS } from '@thornbill/rule-engine';
import { z } from 'zod';
import { EntityNode } from '../common/entity-node.js';
import { enriched, fetchTo, fieldOf, sideFrom } from './fetch-to.js';

// prettier-ignore
const DETAILS = ['ID', 'TITLE', 'COUNTRY', 'CITY', 'STATE', 'ZIP', 'ADDRESS', 'ADDRESS2', 'PHONE', 'EMAIL', 'ADDITIONAL_INFO'] as const;

const details = z.object({
  detailsList: z.array(z.enum(DETAILS)).describe('The details to add.'),
  fetchTo,
});
const credentials = z.object({ fetchTo });

const COMMON = {
  category: 'ENRICHMENT',
  labels: SUCCESS.labels,
  configuration: details,
  defaults: { detailsList: [], fetchTo: 'DATA' },
  upgrades: [sideFrom('addToMetadata', 'METADATA')],
} as const;

abstract class DetailsNode extends EntityNode<typeof details> {
  protected async add(owner: EntityId, message: RuleMessage): Promise<Outcome> {
    const entity = await this.entities.json(owner);
    const additions = this.settings.detailsList.map((detail) => {
      const isInfo = detail === 'ADDITIONAL_INFO';
      const name = isInfo ? 'additionalInfo' : detail.toLowerCase();
      return [
        `${owner.entityType.toLowerCase()}_${name}`,
        fieldOf(entity, isInfo ? 'additionalInfo.description' : name),
      ] as const;
    });
    return success(enriched(message, this.settings.fetchTo, additions));
  }
}

@RuleNode({
  ...COMMON,
  type: 'org.thingsboard.rule.engine.metadata.TbGetCustomerDetailsNode',
  name: 'customer details',
  description: "Adds contact details of the originator's customer, prefixed `customer_`.",
})
export class CustomerDetails extends DetailsNode {
  async onMessage(message: RuleMessage): Promise<Outcome> {
    return this.add(await this.entities.customerOf(message.originator), message);
  }
}

@RuleNode({
  ...COMMON,
  type: 'org.thingsboard.rule.engine.metadata.TbGetTenantDetailsNode',
  name: 'tenant details',
  description: 'Adds contact details of the tenant, prefixed `tenant_`.',
})
export class TenantDetails extends DetailsNode {
  onMessage(message: RuleMessage): Promise<Outcome> {
    return this.add(this.entities.tenant, message);
  }
}

@RuleNode({
  ...COMMON,
  type: 'org.thingsboard.rule.engine.metadata.TbFetchDeviceCredentialsNode',
  name: 'fetch device credentials',
  description: "Adds the originating device's `credentialsType` and `credentials`.",
  configuration: credentials,
  defaults: { fetchTo: 'METADATA' },
  upgrades: [sideFrom('fetchToMetadata', 'METADATA')],
})
export class FetchCredentials extends EntityNode<typeof credentials> {
  async onMessage(message: RuleMessage): Promise<Outcome> {
    const {
      credentialsType: type,
      credentialsId,
      credentialsValue,
    } = await this.entities.call(DeviceService, (devices, scope) =>
      devices.credentials(scope, message.originator.id),
    );
    const text = type === 'ACCESS_TOKEN' ? credentialsId : (credentialsValue ?? credentialsId);
    const value = type === 'MQTT_BASIC' ? new JsonText(text) : text;
    return success(
      enriched(message, this.settings.fetchTo, [
        ['credentialsType', type],
        ['credentials', value],
      ]),
    );
  }
}
