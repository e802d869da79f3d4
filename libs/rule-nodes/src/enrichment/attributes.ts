import { DeviceService, NotFoundError } from '@thornbill/entities';
import { JsonText, type RuleMessage, type Uuid, type Value, valueToJson } from '@thornbill/model';
import { failure, type Outcome, RuleNode, success, SUCCESS } from '@thornbill/rule-engine';
import type { AttributeName, Point } from '@thornbill/telemetry';
import { z } from 'zod';
import type { Entities } from '../common/entities.js';
import { EntityNode } from '../common/entity-node.js';
import { expand } from '../common/patterns.js';
import { allRelated, relationsQuery } from '../common/relations-query.js';
import { booleanField, textField, textList } from '../configuration-fields.js';
import { type Additions, enriched, fetchTo, sideFrom } from './fetch-to.js';

const keys = z.object({
  clientAttributeNames: textList.describe('The client attributes to add. Each is a pattern.'),
  sharedAttributeNames: textList.describe('The shared attributes to add. Each is a pattern.'),
  serverAttributeNames: textList.describe('The server attributes to add. Each is a pattern.'),
  latestTsKeyNames: textList.describe(
    'The time series whose latest values to add. Each is a pattern.',
  ),
  tellFailureIfAbsent: booleanField.describe('Gives `Failure` if any of these keys has no value.'),
  getLatestValueWithTs: booleanField.describe(
    'Adds each latest value as an object with `ts` and `value`.',
  ),
  fetchTo,
});
const ofRelated = keys.extend({
  deviceRelationsQuery: relationsQuery
    .omit({ filters: true })
    .extend({
      relationType: textField.describe('The type of the relations to accept.'),
      deviceTypes: textList.describe('The names of the device profiles to accept. Empty is all.'),
    })
    .describe('How to search for the device, starting at the originator.'),
});

const DEFAULTS = {
  clientAttributeNames: [],
  sharedAttributeNames: [],
  serverAttributeNames: [],
  latestTsKeyNames: [],
  tellFailureIfAbsent: true,
  getLatestValueWithTs: false,
  fetchTo: 'METADATA',
};
const COMMON = {
  category: 'ENRICHMENT',
  labels: SUCCESS.labels,
  upgrades: [sideFrom('fetchToData', 'DATA')],
} as const;
const SCOPES = [
  ['clientAttributeNames', 'CLIENT_SCOPE', 'cs_'],
  ['sharedAttributeNames', 'SHARED_SCOPE', 'shared_'],
  ['serverAttributeNames', 'SERVER_SCOPE', 'ss_'],
] as const;

type PrefixedName = AttributeName & { readonly prefix: string };

@RuleNode({
  ...COMMON,
  type: 'org.thingsboard.rule.engine.metadata.TbGetAttributesNode',
  name: 'originator attributes',
  description:
    "Adds the originator's attributes, prefixed `cs_`, `shared_` or `ss_`, and latest values.",
  configuration: keys,
  defaults: DEFAULTS,
})
export class OriginatorAttributes extends EntityNode<typeof keys> {
  onMessage(message: RuleMessage): Outcome | Promise<Outcome> {
    return addKeys(this.entities, this.settings, message.originator.id, message);
  }
}

@RuleNode({
  ...COMMON,
  type: 'org.thingsboard.rule.engine.metadata.TbGetDeviceAttrNode',
  name: 'related device attributes',
  description: 'Adds the attributes and latest values of the first related device.',
  configuration: ofRelated,
  defaults: {
    ...DEFAULTS,
    deviceRelationsQuery: {
      direction: 'FROM',
      maxLevel: 1,
      relationType: 'Contains',
      deviceTypes: ['default'],
      fetchLastLevelOnly: false,
    },
  },
})
export class RelatedDeviceAttributes extends EntityNode<typeof ofRelated> {
  async onMessage(message: RuleMessage): Promise<Outcome> {
    const { entities, settings } = this;
    const { relationType, deviceTypes, ...query } = settings.deviceRelationsQuery;
    const related = await allRelated(entities, message.originator, {
      ...query,
      filters: [{ relationType, entityTypes: ['DEVICE'] }],
    });
    const ids = related.map(({ id }) => id);
    const devices = await entities.call(DeviceService, (service, scope) =>
      service.byIds(scope, ids),
    );
    const fitting = new Set(
      devices
        .filter(({ type }) => deviceTypes.length === 0 || deviceTypes.includes(type))
        .map(({ id }) => id),
    );
    const first = ids.find((id) => fitting.has(id));
    if (first === undefined) throw new NotFoundError('No related device matches the query');
    return addKeys(entities, settings, first, message);
  }
}

function addKeys(
  entities: Entities,
  settings: z.output<typeof keys>,
  entityId: Uuid,
  message: RuleMessage,
): Outcome | Promise<Outcome> {
  const names: PrefixedName[] = [];
  for (const [list, scope, prefix] of SCOPES)
    for (const pattern of settings[list])
      names.push({ scope, prefix, key: expand(pattern, message) });
  const seriesKeys = settings.latestTsKeyNames.map((pattern) => expand(pattern, message));
  const wanted = { names, seriesKeys };
  const known = seriesKeys.length === 0 && entities.peekAttributes(entityId, names);
  if (known) return withFound(settings, message, wanted, [known]);
  return Promise.all([
    entities.attributes(entityId, names),
    entities.latest(entityId, seriesKeys),
  ]).then((found) => withFound(settings, message, wanted, found));
}

function withFound(
  settings: z.output<typeof keys>,
  message: RuleMessage,
  { names, seriesKeys }: { names: readonly PrefixedName[]; seriesKeys: readonly string[] },
  [attributes, latest]: [(Value | undefined)[], Map<string, Point>?],
): Outcome {
  const additions: Additions = [
    ...names.map(({ prefix, key }, index) => [prefix + key, attributes[index]] as const),
    ...seriesKeys.map((key) => {
      const point = latest?.get(key);
      const timed = point && settings.getLatestValueWithTs;
      return [
        key,
        timed
          ? new JsonText(`{"ts":${point.ts},"value":${valueToJson(point.value)}}`)
          : point?.value,
      ] as const;
    }),
  ];
  const result = enriched(message, settings.fetchTo, additions);
  const absent = additions.filter(([, value]) => value === undefined).map(([key]) => key);
  return settings.tellFailureIfAbsent && absent.length > 0
    ? failure(new Error(`These keys have no value: ${absent.join(', ')}`), result)
    : success(result);
}
