import { BadInputError, type EntityType, type RuleMessage } from '@thornbill/model';
import { type Outcome, routeTo, RuleNode } from '@thornbill/rule-engine';
import { EntityNode } from '../common/entity-node.js';
import { noConfiguration } from '../configuration-fields.js';

const COMMON = {
  category: 'FILTER',
  labels: ['default'],
  hasCustomLabels: true,
  configuration: noConfiguration,
} as const;

abstract class ProfileSwitch extends EntityNode {
  protected abstract readonly entityType: EntityType;

  async onMessage({ originator }: RuleMessage): Promise<Outcome> {
    if (originator.entityType !== this.entityType)
      throw new BadInputError(`The originator is no ${this.entityType}`);
    return routeTo(String((await this.entities.json(originator)).type));
  }
}

@RuleNode({
  ...COMMON,
  type: 'org.thingsboard.rule.engine.filter.TbDeviceTypeSwitchNode',
  name: 'device profile switch',
  description: "Routes by the name of the device's profile.",
})
export class DeviceProfileSwitch extends ProfileSwitch {
  protected readonly entityType = 'DEVICE';
}

@RuleNode({
  ...COMMON,
  type: 'org.thingsboard.rule.engine.filter.TbAssetTypeSwitchNode',
  name: 'asset profile switch',
  description: "Routes by the name of the asset's profile.",
})
export class AssetProfileSwitch extends ProfileSwitch {
  protected readonly entityType = 'ASSET';
}
