import type { EntityId, RuleMessage, Value } from '@thornbill/model';
import {
  type OldConfiguration,
  type Outcome,
  RuleNode,
  success,
  SUCCESS,
} from '@thornbill/rule-engine';
import { z } from 'zod';
import type { Entities } from '../common/entities.js';
import { EntityNode } from '../common/entity-node.js';
import { expand } from '../common/patterns.js';
import { DEFAULT_QUERY, firstRelated, relationsQuery } from '../common/relations-query.js';
import { booleanField } from '../configuration-fields.js';
import { dataMapping, enriched, fetchTo, fieldOf } from './fetch-to.js';

const mapped = z.object({
  dataToFetch: z
    .enum(['ATTRIBUTES', 'LATEST_TELEMETRY', 'FIELDS'])
    .describe("Whether to read server attributes, latest values or the entity's fields."),
  dataMapping,
  fetchTo,
});
const ofRelated = mapped.extend({ relationsQuery });
const fields = z.object({
  dataMapping,
  ignoreNullStrings: booleanField.describe(
    'Leaves out a field that has no value, in place of adding the text `null`.',
  ),
  fetchTo,
});

function upgrade(old: OldConfiguration): void {
  old.dataMapping ??= old.attrMapping;
  old.dataToFetch ??= String(old.telemetry) === 'true' ? 'LATEST_TELEMETRY' : 'ATTRIBUTES';
  old.fetchTo ??= 'METADATA';
  delete old.attrMapping;
  delete old.telemetry;
}

const DEFAULTS = {
  dataToFetch: 'ATTRIBUTES',
  dataMapping: { alarmThreshold: 'threshold' },
  fetchTo: 'METADATA',
};
const COMMON = {
  category: 'ENRICHMENT',
  labels: SUCCESS.labels,
  upgrades: [upgrade],
  defaults: DEFAULTS,
} as const;

@RuleNode({
  ...COMMON,
  type: 'org.thingsboard.rule.engine.metadata.TbGetRelatedAttributeNode',
  name: 'related entity data',
  description: 'Adds server attributes, latest values or fields of the first related entity.',
  configuration: ofRelated,
  defaults: { ...DEFAULTS, dataMapping: { serialNumber: 'sn' }, relationsQuery: DEFAULT_QUERY },
})
export class RelatedEntityData extends EntityNode<typeof ofRelated> {
  async onMessage(message: RuleMessage): Promise<Outcome> {
    const { entities, settings } = this;
    return addMapped(
      entities,
      settings,
      await firstRelated(entities, message.originator, settings.relationsQuery),
      message,
    );
  }
}

@RuleNode({
  ...COMMON,
  type: 'org.thingsboard.rule.engine.metadata.TbGetCustomerAttributeNode',
  name: 'customer attributes',
  description: "Adds server attributes or latest values of the originator's customer.",
  configuration: mapped,
})
export class CustomerAttributes extends EntityNode<typeof mapped> {
  async onMessage(message: RuleMessage): Promise<Outcome> {
    const { entities, settings } = this;
    return addMapped(entities, settings, await entities.customerOf(message.originator), message);
  }
}

@RuleNode({
  ...COMMON,
  type: 'org.thingsboard.rule.engine.metadata.TbGetTenantAttributeNode',
  name: 'tenant attributes',
  description: 'Adds server attributes or latest values of the tenant.',
  configuration: mapped,
})
export class TenantAttributes extends EntityNode<typeof mapped> {
  onMessage(message: RuleMessage): Promise<Outcome> {
    return addMapped(this.entities, this.settings, this.entities.tenant, message);
  }
}

@RuleNode({
  ...COMMON,
  type: 'org.thingsboard.rule.engine.metadata.TbGetOriginatorFieldsNode',
  name: 'originator fields',
  description: 'Adds fields of the originator, as text.',
  configuration: fields,
  defaults: {
    dataMapping: { name: 'originatorName', type: 'originatorType' },
    ignoreNullStrings: false,
    fetchTo: 'METADATA',
  },
  upgrades: [
    (old) => {
      old.dataMapping ??= old.fieldsMapping;
      old.fetchTo ??= 'METADATA';
      delete old.fieldsMapping;
    },
  ],
})
export class OriginatorFields extends EntityNode<typeof fields> {
  async onMessage(message: RuleMessage): Promise<Outcome> {
    const { settings } = this;
    const entity = await this.entities.json(message.originator);
    const absent = settings.ignoreNullStrings ? undefined : 'null';
    const additions = Object.entries(settings.dataMapping).map(
      ([path, target]) => [expand(target, message), fieldOf(entity, path) ?? absent] as const,
    );
    return success(enriched(message, settings.fetchTo, additions));
  }
}

async function addMapped(
  entities: Entities,
  settings: z.output<typeof mapped>,
  source: EntityId,
  message: RuleMessage,
): Promise<Outcome> {
  const keys = Object.keys(settings.dataMapping).map((key) => expand(key, message));
  const read = async (): Promise<(Value | undefined)[]> => {
    if (settings.dataToFetch === 'ATTRIBUTES') return entities.serverAttributes(source.id, keys);
    if (settings.dataToFetch === 'FIELDS') {
      const entity = await entities.json(source);
      return keys.map((path) => fieldOf(entity, path));
    }
    const latest = await entities.latest(source.id, keys);
    return keys.map((key) => latest.get(key)?.value);
  };
  const values = await read();
  const additions = Object.values(settings.dataMapping).map(
    (target, index) => [expand(target, message), values[index]] as const,
  );
  return success(enriched(message, settings.fetchTo, additions));
}
