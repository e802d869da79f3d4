// Other people's exports, which are not ours to keep here. `.ci/run` says so if their folder is missing.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { callDevice, closeClients, httpRequest, mqttDevice } from '../harness/device-clients.js';
import { eventually, newTenant, platform, telemetryPath } from '../harness/index.js';
import {
  deadLetters,
  deviceOnChain,
  eventsOf,
  tenantTotal,
  upload,
} from '../harness/rule-chains.js';

const folder = process.env.THORNBILL_RULE_CHAIN_EXPORTS ?? '../shared/rule-chains';
const read = (name) => JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8'));
const send = (device, body, kind?) => upload(platform.httpUrl, device, body, kind);

let tenant;

const whenLatest = ({ id }, values) =>
  eventually(async () => expect(await tenant.latest(id)).toMatchObject(values));
const whenAttributes = ({ id }, values) =>
  eventually(async () => expect(await tenant.attributes(id)).toEqual(values));
const whenAlarms = ({ id }, alarms) =>
  eventually(async () =>
    expect((await tenant.get(`/api/alarm/DEVICE/${id}?pageSize=9&page=0`)).data).toMatchObject(
      alarms,
    ),
  );
const whenCounted = (prefix, count) =>
  eventually(async () => expect(await tenantTotal(tenant, prefix)).toBe(count));
const whenNotStarted = (node, cause) =>
  eventually(async () =>
    expect(await eventsOf(tenant, node, 'LC_EVENT')).toContainEqual(
      expect.objectContaining({ success: false, error: expect.stringContaining(cause) }),
    ),
  );

/** What every edited copy of ThingsBoard's default chain still does. */
async function expectStockBehaviour(device) {
  await send(device, { firmware: '1.10' }, 'attributes');
  await whenAttributes(device, { firmware: '1.10' });
  await (await mqttDevice(platform.mqttUrl, device.token)).echoCalls();
  expect(await callDevice(tenant, device, { params: { on: true } })).toEqual({
    status: 200,
    text: '{"on":true}',
  });
}

async function expectAttributesAndAlarm(device) {
  await send(device, { ts: 1, values: { t1: 99 } });
  await send(device, { ts: 2, values: { t2_0: 1, t2_1: 2, t2_2: 3, other: 4 } });
  await whenAttributes(device, { t1: 99, t2_0: 1, t2_1: 2, t2_2: 3 });
  await whenAlarms(device, []);
  await send(device, { ts: 3, values: { t1: 100 } });
  await whenAlarms(device, [
    { type: 'General Alarm', severity: 'CRITICAL', propagate: true, startTs: 3 },
  ]);
  await whenLatest(device, { t1: 100, other: 4 });
}

/** By file, what to do once it is imported and a device is on it. */
const TRIALS = {
  async '2018-docs-root-with-chain-link'(device, { nodes }) {
    await expectStockBehaviour(device);
    await whenNotStarted(nodes[6], 'is not found');
    await send(device, { temperature: 20 });
    await whenLatest(device, { temperature: 20 });
    await eventually(async () => expect(await deadLetters(tenant)).toHaveLength(1));
  },

  // It is meant to be called by the chain above, whose link names it by the id that it had.
  async '2018-docs-temperature-delta'() {
    const files = ['2018-docs-root-with-chain-link', '2018-docs-temperature-delta'].map(read);
    const [{ targetRuleChainId }] = files[0].metadata.ruleChainConnections;
    const ids = [{ ...targetRuleChainId, id: crypto.randomUUID() }, targetRuleChainId];
    const [root] = await tenant.post('/api/ruleChains/import', {
      ruleChains: files.map(({ ruleChain }, index) => ({ ...ruleChain, id: ids[index] })),
      metadata: files.map(({ metadata }, index) => ({ ...metadata, ruleChainId: ids[index] })),
    });
    const device = await deviceOnChain(tenant, { id: root.ruleChainId });
    await send(device, { ts: Date.now() - 600_000, values: { temperature: 20 } });
    await whenLatest(device, { deltaTemperature: 0 });
    await send(device, { temperature: 27.25 });
    await whenLatest(device, { deltaTemperature: 7.25 });
    await whenAlarms(device, [{ type: 'General Alarm', severity: 'CRITICAL', cleared: false }]);
    await send(device, { temperature: 22 });
    await whenAlarms(device, [{ cleared: true }]);
    expect(await deadLetters(tenant)).toEqual([]);
  },

  // Its devices and the chain that it calls were its author's, so a user must choose their own.
  async '2018-docs-thermometer-generators'(_, metadata) {
    for (const node of metadata.nodes) await whenNotStarted(node, 'is not found');
    const [root] = (await tenant.get('/api/ruleChains?pageSize=1&page=0&textSearch=Root')).data;
    const devices = [await tenant.newDevice(), await tenant.newDevice()];
    for (const [index, { id }] of devices.entries()) {
      Object.assign(metadata.nodes[index].configuration, { originatorId: id, periodInSeconds: 1 });
      metadata.nodes[index + 2].configuration.ruleChainId = root.id.id;
    }
    await tenant.post('/api/ruleChain/metadata', metadata);
    await whenLatest(devices[0], { temperature: expect.stringMatching(/^2[0-5]\.\d$/) });
    await whenLatest(devices[1], { temperature: expect.stringMatching(/^(1[89]|2[0-3])\.\d$/) });
  },

  async '2020-perf-alarms-attributes'(device) {
    await expectAttributesAndAlarm(device);
    expect(await deadLetters(tenant)).toEqual([]);
  },

  async '2020-perf-message-count'(device) {
    await expectStockBehaviour(device);
    await send(
      device,
      [1, 2, 3].map((n) => ({ ts: n, values: { n } })),
    );
    await whenLatest(device, { n: 3 });
    await whenCounted('messageCount', 4);
  },

  async '2020-perf-with-pe-node'(device, { nodes }) {
    expect(nodes[16].problem).toContain('TbDuplicateMsgToGroupNode is not available');
    await whenNotStarted(nodes[16], 'TbDuplicateMsgToGroupNode is not available');
    await expectAttributesAndAlarm(device);
    await whenCounted('telemetrySuccess', 3);
    await whenCounted('attrSuccess', 3);
    expect(await deadLetters(tenant)).toEqual([]);
  },

  async '2024-person-counter'(device) {
    await expectStockBehaviour(device);
    const room = await tenant.newDevice({ type: 'Default Profile' });
    await tenant.post(`${telemetryPath(room.id)}/timeseries/ANY`, { PERSON_COUNT: 5 });
    await tenant.post('/api/relation', {
      from: device.entity.id,
      to: room.entity.id,
      type: 'Counts',
      typeGroup: 'COMMON',
    });
    await send(device, { PERSON_DELTA: 2 });
    await whenLatest(device, { PERSON_DELTA: 2, PERSON_COUNT: 7 });
    await send(device, { PERSON_DELTA: -9 });
    await whenLatest(device, { PERSON_COUNT: 0 });
    expect(await deadLetters(tenant)).toEqual([]);
  },

  async '2025-monitoring-latency'(device) {
    await expectStockBehaviour(device);
    const { id } = await tenant.post('/api/asset', { name: '[Monitoring] Latencies' });
    const ts = Date.now() - 5000;
    await send(device, [
      { ts, values: { testData: 'a' } },
      { ts: 1, values: { plain: 1 } },
    ]);
    await whenLatest(device, { testData: 'a', plain: 1 });
    await eventually(async () => {
      const {
        arrivalLatency: [arrival],
        processingTime: [processing],
      } = await tenant.get(
        `/api/plugins/telemetry/ASSET/${id.id}/values/timeseries?useStrictDataTypes=true`,
      );
      expect(arrival.ts).toBe(ts);
      expect(arrival.value).toBeGreaterThanOrEqual(5000);
      expect(arrival.value + processing.value).toBeLessThanOrEqual(Date.now() - ts);
    });
    expect(await deadLetters(tenant)).toEqual([]);
  },

  async '2025-sdk-protobuf-unpack'(device) {
    await expectStockBehaviour(device);
    const ts = 1_750_000_000_000;
    const values = [
      { ts, values: { batteryLevel: 80 } },
      { values: { batteryLevel: 79.5 }, ts: ts + 1 },
    ];
    await send(device, { values });
    await send(device, { camelCase: 1 });
    await eventually(async () =>
      expect(await tenant.history(device.id, 'battery_level')).toEqual([
        { ts, value: 80 },
        { ts: ts + 1, value: 79.5 },
      ]),
    );
    await whenLatest(device, { camelCase: 1 });
    const call = async (method) =>
      JSON.parse(
        (await httpRequest(platform.httpUrl, `${device.token}/rpc`, { method, params: {} })).text,
      );
    const before = Date.now();
    const time = await call('getCurrentTime');
    expect([time >= before, time <= Date.now()]).toEqual([true, true]);
    expect(await call('other')).toBe('Unknown RPC request method: other');
    expect(await deadLetters(tenant)).toEqual([]);
  },
};

(existsSync(folder) ? describe : describe.skip)(`the exports in ${folder}`, () => {
  afterEach(closeClients);

  test('all have a trial', () => {
    const names = readdirSync(folder).flatMap((file) => /^(.*)\.json$/.exec(file)?.[1] ?? []);
    expect(names.sort()).toEqual(Object.keys(TRIALS).sort());
  });

  test.each(Object.keys(TRIALS))(
    '%s imports unchanged, and does what its nodes say',
    async (name) => {
      tenant = await newTenant();
      const { ruleChain, metadata } = read(name);
      const chain = await tenant.post('/api/ruleChain', ruleChain);
      const saved = await tenant.post('/api/ruleChain/metadata', {
        ...metadata,
        ruleChainId: chain.id,
      });
      // The chains and devices that an export names were its author's.
      const foreign = /^The (rule chain|originator DEVICE) \S+ is not found: choose another$/;
      const troubled = saved.nodes.filter(
        ({ problem, type }) => problem && !foreign.test(problem) && !type.endsWith('ToGroupNode'),
      );
      expect(troubled).toEqual([]);
      await TRIALS[name](await deviceOnChain(tenant, chain), saved);
      // Generators and counters would run on.
      await tenant.post('/api/ruleChain/metadata', { ruleChainId: chain.id, nodes: [] });
    },
    90_000,
  );
});
