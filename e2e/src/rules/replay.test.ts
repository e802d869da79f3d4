// Where a dead letter goes on, and that nothing is counted twice on the way.
import { adding, delta } from '../harness/counting-chain.js';
import { eventually, newTenant, platform } from '../harness/index.js';
import { tbel, TRANSFORM } from '../harness/probes.js';
import {
  deadLetters,
  deviceOnChain,
  deviceWithChain,
  nodeType,
  SAVE_SERIES,
  saveNodes,
  upload,
} from '../harness/rule-chains.js';

const TO_FAHRENHEIT = [TRANSFORM, tbel('return {msg: {t: msg.t * 1.8 + 32}};')];
const FAILING = ['math.TbMathNode', adding('none', 'missing')[1]];

let tenant;
beforeEach(async () => {
  tenant = await newTenant();
});

const send = (device, body) => upload(platform.httpUrl, device, body);
const replay = (query = '') => tenant.post(`/api/deadLetters/replay${query}`);
const whenLetters = (count) =>
  eventually(async () => expect(await deadLetters(tenant)).toHaveLength(count));
const whenLatest = ({ id }, values) =>
  eventually(async () => expect(await tenant.latest(id)).toEqual(values));

async function failedAfter(first) {
  const device = await deviceWithChain(tenant, { first, bad: FAILING }, [
    ['first', 'Success', 'bad'],
  ]);
  await send(device, { t: 100 });
  await whenLetters(1);
  return device;
}

/** Gives the profile a new chain that saves, and deletes the old one. */
async function replaceChain({ chain, profile }) {
  const heir = await tenant.post('/api/ruleChain', { name: 'heir' });
  await saveNodes(
    tenant,
    heir.id,
    { mark: [TRANSFORM, tbel('return {msg: {heir: msg.t}};')], save: [SAVE_SERIES] },
    [['mark', 'Success', 'save']],
  );
  await tenant.post('/api/deviceProfile', { ...profile, defaultRuleChainId: heir.id });
  await tenant.delete(`/api/ruleChain/${chain.id.id}`);
}

test('a letter goes to the node that replaced the one that failed, and no script runs twice', async () => {
  const device = await failedAfter(TO_FAHRENHEIT);
  const metadata = await tenant.get(`/api/ruleChain/${device.chain.id.id}/metadata`);
  metadata.nodes[1] = { name: 'save', type: nodeType(SAVE_SERIES), configuration: {} };
  await tenant.post('/api/ruleChain/metadata', metadata);
  expect(await replay()).toEqual({ count: 1, kept: [] });
  await whenLatest(device, { t: 212 });
});

test("a letter whose chain is gone goes to its profile's present chain", async () => {
  const device = await failedAfter(['flow.TbAckNode']);
  await replaceChain(device);
  expect(await replay()).toEqual({ count: 1, kept: [] });
  await whenLatest(device, { heir: 100 });
});

test('a letter for which no step is safe stays and says why, until it is replayed from the start', async () => {
  const device = await failedAfter(TO_FAHRENHEIT);
  await replaceChain(device);
  expect(await replay()).toEqual({
    count: 0,
    kept: [{ count: 1, reason: expect.stringContaining('may have changed the message') }],
  });
  await whenLetters(1);
  expect(await replay('?fromStart=true')).toEqual({ count: 1, kept: [] });
  await whenLatest(device, { heir: 212 });
});

test('a letter whose chain is gone stays if that chain has counted it', async () => {
  const device = await failedAfter(adding('total', 't'));
  await replaceChain(device);
  expect(await replay()).toMatchObject({ count: 0, kept: [{ count: 1 }] });
});

test('what waits in a deduplication node is a dead letter once the node is removed', async () => {
  const gather = [
    'deduplication.TbMsgDeduplicationNode',
    { interval: 8, strategy: 'ALL', outMsgType: 'ALL', maxPendingMsgs: 10 },
  ];
  const nodes = { fork: ['flow.TbAckNode'], gather, save: [SAVE_SERIES] };
  const device = await deviceWithChain(tenant, nodes, [
    ['fork', 'Success', 'gather'],
    ['fork', 'Success', 'save'],
  ]);
  await send(device, { t: 1 });
  await whenLatest(device, { t: 1 });
  const metadata = await tenant.get(`/api/ruleChain/${device.chain.id.id}/metadata`);
  await tenant.post('/api/ruleChain/metadata', {
    ...metadata,
    nodes: metadata.nodes.slice(0, 1),
    connections: [],
  });
  await whenLetters(1);
  expect(await deadLetters(tenant)).toMatchObject([{ message: { data: '{"t":1}' } }]);
});

describe('a thing model', () => {
  const modelled = (max) => ({
    profileData: {
      transportConfiguration: { type: 'DEFAULT' },
      thingModel: { telemetry: ['t', 'h'].map((key) => ({ key, type: 'INTEGER', max })) },
    },
  });

  test("holds on a profile's own chain, and what it refuses can be replayed once it is mended", async () => {
    const nodes = { save: [SAVE_SERIES], count: adding('count') };
    const device = await deviceWithChain(
      tenant,
      nodes,
      [['save', 'Success', 'count']],
      modelled(50),
    );
    await send(device, { ts: 5, values: { t: 99, h: '7' } });
    await whenLatest(device, { h: 7 });
    await whenLetters(1);
    expect(await deadLetters(tenant)).toMatchObject([
      { cause: 'The thing model refuses a value: t is above 50', message: { data: '{"t":99}' } },
    ]);

    await tenant.post('/api/deviceProfile', { ...device.profile, ...modelled(100) });
    await eventually(async () => {
      await replay();
      expect(await tenant.history(device.id, 't')).toEqual([{ ts: 5, value: 99 }]);
    });
  });

  test('is applied where a chain has its own filter, such as after a decoder', async () => {
    const nodes = {
      decode: [TRANSFORM, tbel('return {msg: {t: msg.raw, h: 60}};')],
      filter: ['transform.TbTransformAndModelFilterMsgNode'],
      save: [SAVE_SERIES],
    };
    const { chain } = await deviceWithChain(tenant, nodes, [
      ['decode', 'Success', 'filter'],
      ['filter', 'Success', 'save'],
    ]);
    const device = await deviceOnChain(tenant, chain, modelled(50));
    await send(device, { raw: 20 });
    await whenLatest(device, { t: 20 });
    await whenLetters(1);
  });
});

test('a counter reading that is sent twice changes neither the stored deltas nor their total', async () => {
  const nodes = { delta: delta('n'), save: [SAVE_SERIES], add: adding('total', 'delta') };
  const device = await deviceWithChain(tenant, nodes, [
    ['delta', 'Success', 'save'],
    ['save', 'Success', 'add'],
  ]);
  for (const [ts, n] of [
    [1, 100],
    [2, 110],
    [2, 110],
    [3, 120],
  ])
    await send(device, { ts, values: { n } });
  await eventually(async () =>
    expect((await tenant.attributes(device.id, 'SERVER_SCOPE')).total).toBe(20),
  );
  expect((await tenant.history(device.id, 'delta')).map(({ value }) => value)).toEqual([0, 10, 10]);
});
