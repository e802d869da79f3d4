import { eventually } from '@thornbill/runtime/testing/waiting';
import { isDeepStrictEqual } from 'node:util';
import { deadLetters, nodeType } from './rule-chains.js';
import type { TenantAdmin } from './tenant.js';

const tbel = (tbelScript: string) => ({ scriptLang: 'TBEL', tbelScript });

export const TO_TENANT = ['transform.TbChangeOriginatorNode', { originatorSource: 'TENANT' }];

/** A node that adds a field of the body, or else 1, to the originator's attribute `key`. */
export const adding = (key: string, field?: string, defaultValue?: number) => [
  'math.TbMathNode',
  {
    operation: 'ADD',
    arguments: [
      { name: 'x', type: 'ATTRIBUTE', key, defaultValue: 0 },
      field
        ? { name: 'y', type: 'MESSAGE_BODY', key: field, defaultValue }
        : { name: 'y', type: 'CONSTANT', key: '1' },
    ],
    result: { type: 'ATTRIBUTE', key, resultValuePrecision: 0 },
  },
];

export const delta = (inputValueKey: string) => [
  'metadata.CalculateDeltaNode',
  { inputValueKey, outputValueKey: 'delta', useCache: true },
];

export async function tenantAttributes(tenant: TenantAdmin) {
  const attributes = await tenant.get(
    `/api/plugins/telemetry/TENANT/${tenant.tenantId}/values/attributes/SERVER_SCOPE`,
  );
  return Object.fromEntries(attributes.map(({ key, value }) => [key, value]));
}

const NODES = {
  readings: ['filter.TbJsFilterNode', tbel('return msg.n != null;')],
  pool: TO_TENANT,
  total: adding('total', 'n'),
  queue: ['flow.TbCheckpointNode', {}, { queueName: 'HighPriority', configurationVersion: 1 }],
  delay: ['delay.TbMsgDelayNode', { periodInSeconds: 1 }],
  delta: delta('n'),
  // A late reading is stored before it gets here, and so has no delta.
  consumption: adding('consumption', 'delta', 0),
  position: [
    'transform.TbTransformMsgNode',
    tbel('return {msg: {lat: msg.n % 20 < 10 ? 1 : 5, lon: 1}};'),
  ],
  fence: [
    'geo.TbGpsGeofencingActionNode',
    {
      latitudeKeyName: 'lat',
      longitudeKeyName: 'lon',
      polygonsDefinition: '[[0,0],[0,2],[2,2],[2,0]]',
      reportPresenceStatusOnEachMessage: true,
    },
  ],
  inside: adding('inside'),
  isHot: ['filter.TbJsFilterNode', tbel('return msg.n % 20 == 0;')],
  alarm: ['action.TbCreateAlarmNode', { scriptLang: 'TBEL', alarmType: 'Hot', severity: 'MINOR' }],
  created: adding('created'),
  updated: adding('updated'),
};

const LINKS = [
  'readings True pool',
  'pool Success total',
  'readings True queue',
  'queue Success delay',
  'delay Success pool',
  'readings True delta',
  'delta Success consumption',
  'readings True position',
  'position Success fence',
  'fence Entered inside',
  'fence Inside inside',
  'readings True isHot',
  'isHot True alarm',
  'alarm Created created',
  'alarm Updated updated',
];

/** Has the root chain take each stored reading `n` through fan-out, a second queue, a delay and a change of originator, into stateful nodes. */
export async function countReadings(tenant: TenantAdmin) {
  const [root] = (await tenant.get('/api/ruleChains?pageSize=1&page=0&textSearch=Root')).data;
  const metadata = await tenant.get(`/api/ruleChain/${root.id.id}/metadata`);
  const { nodes, connections } = metadata;
  const save = nodes.findIndex(({ type }) => type.endsWith('TbMsgTimeseriesNode'));
  connections.push({ fromIndex: save, toIndex: nodes.length, type: 'Success' });
  for (const [name, [type, configuration, fields]] of Object.entries(NODES))
    nodes.push({ name, type: nodeType(type), configuration, ...fields });
  const indexOf = (name) => nodes.findLastIndex((node) => node.name === name);
  for (const [from, type, to] of LINKS.map((link) => link.split(' ')))
    connections.push({ fromIndex: indexOf(from), toIndex: indexOf(to), type });
  await tenant.post('/api/ruleChain/metadata', metadata);
}

/** Every stored reading has been counted exactly once at each node, and twice where two branches meet. */
export async function verifyCounts(tenant: TenantAdmin, devices) {
  const allCounts = () =>
    Promise.all([
      tenantAttributes(tenant).then(({ total }) => total),
      ...devices.map(async ({ id }) => {
        const { consumption, inside, updated } = await tenant.attributes(id, 'SERVER_SCOPE');
        return [consumption, inside, updated];
      }),
    ]);
  // A busy machine can have a long backlog. A count is wrong only if it has stopped changing.
  for (;;) {
    const before = await allCounts();
    try {
      return await expectExactCounts(tenant, devices);
    } catch (error) {
      if (isDeepStrictEqual(await allCounts(), before)) throw error;
    }
  }
}

function expectExactCounts(tenant: TenantAdmin, devices) {
  return eventually(async () => {
    let total = 0;
    for (const { id } of devices) {
      const numbers = (await tenant.history(id, 'n')).map(({ value }) => value);
      const hot = numbers.filter((n) => n % 20 === 0).length;
      const {
        consumption,
        inside,
        created = 0,
        updated = 0,
      } = await tenant.attributes(id, 'SERVER_SCOPE');
      expect({ consumption, inside, created, updated }).toEqual({
        consumption: numbers.at(-1) - numbers[0],
        inside: numbers.filter((n) => n % 20 < 10).length,
        created: Math.min(hot, 1),
        updated: Math.max(hot - 1, 0),
      });
      total += 2 * numbers.reduce((sum, n) => sum + n, 0);
    }
    expect((await tenantAttributes(tenant)).total).toBe(total);
    expect(await deadLetters(tenant)).toEqual([]);
  }, 60_000);
}
