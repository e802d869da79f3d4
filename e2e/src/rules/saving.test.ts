import { eventually, newTenant, platform } from '../harness/index.js';
import {
  deadLetters,
  deviceWithChain,
  SAVE_ATTRIBUTES,
  SAVE_SERIES,
  saveNodes,
  upload,
} from '../harness/rule-chains.js';

let tenant;
beforeEach(async () => {
  tenant = await newTenant();
});

const send = (device, body, kind?) => upload(platform.httpUrl, device, body, kind);
const whenLatest = (device, values) =>
  eventually(async () => expect(await tenant.latest(device.id)).toEqual(values));
const whenDead = (count) =>
  eventually(async () => {
    const letters = await deadLetters(tenant);
    expect(letters).toHaveLength(count);
    return letters;
  });

test("an invalid key is dead-lettered, out of other tenants' sight, and its siblings are stored", async () => {
  const device = await tenant.newDevice();
  await send(device, { ts: 5, values: { good: 1, '{{bad}}': 2 } });
  await whenDead(1);
  await send(device, { good: 3, ' ': 4 }, 'attributes');
  expect(await whenDead(2)).toMatchObject([
    {
      cause: 'Not stored, because a key is blank',
      message: { data: '{" ":4}', originator: { id: device.id } },
    },
    {
      cause: expect.stringContaining('{{bad}}'),
      message: { data: '[{"ts":5,"values":{"{{bad}}":2}}]' },
    },
  ]);
  expect([await tenant.latest(device.id), await tenant.attributes(device.id)]).toEqual([
    { good: 1 },
    { good: 3 },
  ]);
  expect(await deadLetters(await newTenant())).toEqual([]);
});

test('a node that does not exist dead-letters its messages, and an edit of the chain mends it', async () => {
  const device = await deviceWithChain(tenant, { first: ['NoSuchNode'] });
  await send(device, { n: 1 });
  expect(await whenDead(1)).toMatchObject([
    { cause: expect.stringContaining('NoSuchNode'), message: { ruleChainId: device.chain.id.id } },
  ]);
  await saveNodes(tenant, device.chain.id, { first: [SAVE_SERIES] });
  await eventually(async () => {
    await send(device, { n: 2 });
    expect(await tenant.latest(device.id)).toEqual({ n: 2 });
  });
});

test('a Failure link leads on to another node', async () => {
  const nodes = { series: [SAVE_SERIES], attributes: [SAVE_ATTRIBUTES, { scope: 'SERVER_SCOPE' }] };
  const device = await deviceWithChain(tenant, nodes, [['series', 'Failure', 'attributes']]);
  await send(device, { a: 1 }, 'attributes');
  await eventually(async () =>
    expect(await tenant.attributes(device.id, 'SERVER_SCOPE')).toMatchObject({ a: 1 }),
  );
  expect(await deadLetters(tenant)).toEqual([]);
});

test.each(['HighPriority', 'SequentialByOriginator'])(
  'a profile can send its devices through %s',
  async (defaultQueueName) => {
    const device = await deviceWithChain(tenant, { save: [SAVE_SERIES] }, [], { defaultQueueName });
    await send(device, { n: 1 });
    await whenLatest(device, { n: 1 });
  },
);

test('`useServerTs`, even spelt as a string, ignores the time that a device gives', async () => {
  const device = await deviceWithChain(tenant, { save: [SAVE_SERIES, { useServerTs: 'true' }] });
  const before = Date.now();
  await send(device, { ts: 5, values: { n: 1 } });
  await whenLatest(device, { n: 1 });
  expect((await tenant.history(device.id, 'n'))[0].ts).toBeGreaterThanOrEqual(before);
});

test('history can be thinned to one point a minute while the latest value follows every message', async () => {
  const processingSettings = {
    type: 'ADVANCED',
    timeseries: { type: 'DEDUPLICATE', deduplicationIntervalSecs: 60 },
    latest: { type: 'ON_EVERY_MESSAGE' },
  };
  const device = await deviceWithChain(tenant, { save: [SAVE_SERIES, { processingSettings }] });
  await send(
    device,
    [1000, 2000, 61_000, 62_000].map((ts) => ({ ts, values: { n: ts } })),
  );
  await whenLatest(device, { n: 62_000 });
  expect((await tenant.history(device.id, 'n')).map(({ ts }) => ts)).toEqual([1000, 61_000]);
});
