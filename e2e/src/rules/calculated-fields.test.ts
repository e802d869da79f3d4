import {
  alarmRule,
  alarmsOf,
  attribute,
  fieldBody,
  latest,
  simple,
  startField,
  toSeries,
  when,
} from '../harness/fields.js';
import { eventually, newTenant, platform, sysadmin, unique } from '../harness/index.js';
import {
  deadLetters,
  deviceWithChain,
  SAVE_SERIES,
  saveNodes,
  upload,
} from '../harness/rule-chains.js';

const T0 = 1_700_000_000_000;
const X = { x: latest('x') };
const CONTAINS = { direction: 'FROM', relationType: 'Contains' };
let tenant;

beforeAll(async () => {
  const configuration = {
    type: 'DEFAULT',
    minAllowedDeduplicationIntervalInSecForCF: 0,
    maxRelatedEntitiesToReturnPerCfArgument: 3,
    intermediateAggregationIntervalInSecForCF: 1,
  };
  const profile = await sysadmin.post('/api/tenantProfile', {
    name: unique('profile'),
    profileData: { configuration },
  });
  tenant = await newTenant({ tenantProfileId: profile.id });
});
afterAll(async () => expect(await deadLetters(tenant)).toEqual([]));

const pathOf = ({ entityType, id }) => `/api/plugins/telemetry/${entityType}/${id}`;
const send = (device, at, values) => upload(platform.httpUrl, device, { ts: T0 + at, values });
const set = (entityId, values) => tenant.post(`${pathOf(entityId)}/SERVER_SCOPE`, values);
const newAsset = async () => (await tenant.post('/api/asset', { name: unique('asset') })).id;
const relate = (from, to) => tenant.post('/api/relation', { from, to, type: 'Contains' });

async function seriesOf(entityId, key) {
  const query = `keys=${key}&startTs=0&endTs=${Date.now() + 1000}&limit=10000&orderBy=ASC&useStrictDataTypes=true`;
  return (await tenant.get(`${pathOf(entityId)}/values/timeseries?${query}`))[key] ?? [];
}
const whenValues = (entityId, key, values) =>
  eventually(async () =>
    expect((await seriesOf(entityId, key)).map(({ value }) => value)).toEqual(values),
  );
const whenLast = (entityId, key, value) =>
  eventually(async () => expect((await seriesOf(entityId, key)).at(-1)?.value).toBe(value));

async function errorsOf({ id }) {
  const { data } = await tenant.get(
    `/api/events/CALCULATED_FIELD/${id.id}/ERROR?tenantId=${tenant.tenantId}&pageSize=10&page=0`,
  );
  return data.map(({ body }) => body.error);
}

test.concurrent(
  "a profile's field runs for each device with its own customer's value, and feeds an alarm rule",
  async () => {
    const type = unique('type');
    const customers = await Promise.all(
      [1, 2].map(() => tenant.post('/api/customer', { title: unique('customer') })),
    );
    const devices = [];
    for (const [index, { id }] of customers.entries()) {
      await set(id, { rate: 10 * (index + 1) });
      devices.push(await tenant.newDevice({ type, customerId: id }));
    }
    const [one, two] = devices.map(({ entity }) => entity.id);
    const rate = attribute('rate', { refDynamicSourceConfiguration: { type: 'CURRENT_OWNER' } });
    const { deviceProfileId } = devices[0].entity;
    await startField(tenant, deviceProfileId, {
      ...simple({ n: latest('n'), rate }, 'n * rate', toSeries('x')),
      useLatestTs: false,
    });
    await startField(
      tenant,
      deviceProfileId,
      alarmRule(when('x > 50'), { clearRule: when('x < 50') }),
      'Costly',
    );
    for (const device of devices) await send(device, 0, { n: 2 });
    await whenValues(two, 'x', [40]);
    await set(customers[0].id, { rate: 30 });
    await whenValues(one, 'x', [20, 60]);
    await eventually(async () =>
      expect(await alarmsOf(tenant, one)).toMatchObject([
        { type: 'Costly', cleared: false, details: { data: '60.0' } },
      ]),
    );
    await tenant.post(`/api/customer/${customers[1].id.id}/device/${one.id}?handOverHistory=true`);
    await eventually(async () =>
      expect(await alarmsOf(tenant, one)).toMatchObject([{ cleared: true }]),
    );
    await whenValues(two, 'x', [40]);
    expect(await alarmsOf(tenant, two)).toEqual([]);
  },
);

test.concurrent(
  'each reading of a batch gets its result, by the chain too, and a loop runs each field once',
  async () => {
    const device = await tenant.newDevice();
    const { id } = device.entity;
    await startField(tenant, id, simple(X, 'x + 1', { type: 'TIME_SERIES', name: 'y' }));
    await startField(
      tenant,
      id,
      simple({ y: latest('y'), end: latest('end', { defaultValue: '0' }) }, 'y + 1', toSeries('x')),
    );
    await upload(
      platform.httpUrl,
      device,
      [10, 20, 30].map((x) => ({ ts: T0 + x, values: { x } })),
    );
    await whenValues(id, 'x', [12, 22, 32]);
    await whenValues(id, 'y', [11, 21, 31]);
  },
);

test.concurrent(
  'the node feeds a rule without storing, and a duration needs no second reading',
  async () => {
    const device = await deviceWithChain(
      tenant,
      { feed: ['telemetry.TbCalculatedFieldsNode'], drop: ['flow.TbAckNode'] },
      [['feed', 'Failure', 'drop']],
    );
    const { id } = device.entity;
    await startField(
      tenant,
      id,
      alarmRule(
        when('x > 10', { type: 'DURATION', unit: 'MILLISECONDS', value: { staticValue: 800 } }),
      ),
    );
    await upload(platform.httpUrl, device, { x: 11 });
    await eventually(async () =>
      expect(await alarmsOf(tenant, id)).toMatchObject([{ details: { data: '11' } }]),
    );
    expect(await seriesOf(id, 'x')).toEqual([]);
  },
);

test.concurrent(
  'an alarm that goes on keeps its acknowledgement, and gets the newest details',
  async () => {
    const device = await tenant.newDevice();
    const { id } = device.entity;
    await startField(tenant, id, alarmRule(when('x > 10')));
    await send(device, 0, { x: 11 });
    const [alarm] = await eventually(async () => {
      const alarms = await alarmsOf(tenant, id);
      expect(alarms).toHaveLength(1);
      return alarms;
    });
    await tenant.post(`/api/alarm/${alarm.id.id}/ack`);
    await upload(
      platform.httpUrl,
      device,
      [12, 13, 14].map((x) => ({ ts: T0 + x, values: { x } })),
    );
    await eventually(async () =>
      expect(await alarmsOf(tenant, id)).toMatchObject([
        { acknowledged: true, startTs: T0, details: { data: '14' } },
      ]),
    );
  },
);

test.concurrent(
  'a building sums its meters and hands a value down, and says when they are too many',
  async () => {
    const building = await newAsset();
    const meters = await Promise.all([1, 2, 3, 4].map(() => tenant.newDevice()));
    for (const { entity } of meters.slice(0, 2)) await relate(building, entity.id);
    const metrics = { total: { function: 'SUM', input: { type: 'key', key: 'x' } } };
    const field = await startField(tenant, building, {
      type: 'RELATED_ENTITIES_AGGREGATION',
      relation: CONTAINS,
      arguments: X,
      metrics,
      output: toSeries(),
    });
    await startField(tenant, building, {
      type: 'PROPAGATION',
      relation: CONTAINS,
      arguments: { all: latest('total') },
      output: toSeries(),
    });
    for (const [index, meter] of meters.entries()) await send(meter, 0, { x: 1.1 * 2 ** index });
    await whenLast(meters[0].entity.id, 'all', 3.3);
    await relate(building, meters[2].entity.id);
    await whenLast(meters[2].entity.id, 'all', 7.7);
    await relate(building, meters[3].entity.id);
    await eventually(async () =>
      expect(await errorsOf(field)).toEqual([
        expect.stringContaining('There are 4 related entities'),
      ]),
    );
    await whenLast(building, 'total', 7.7);
  },
);

test.concurrent(
  "a fence follows a named zone, which cannot be deleted or be another tenant's",
  async () => {
    const [yard, device] = [await newAsset(), await tenant.newDevice()];
    const { id } = device.entity;
    await set(yard, {
      perimeter: [
        [0, 0],
        [0, 10],
        [10, 10],
        [10, 0],
      ],
    });
    const fence = (refEntityId) => ({
      type: 'GEOFENCING',
      entityCoordinates: { latitudeKeyName: 'lat', longitudeKeyName: 'lon' },
      zoneGroups: {
        yard: {
          refEntityId,
          perimeterKeyName: 'perimeter',
          reportStrategy: 'REPORT_TRANSITION_EVENTS_AND_PRESENCE_STATUS',
        },
      },
      output: toSeries(),
    });
    await startField(tenant, id, fence(yard));
    await upload(platform.httpUrl, device, { lat: 5, lon: 5 });
    await whenLast(id, 'yardStatus', 'INSIDE');
    await set(yard, { perimeter: { latitude: 50, longitude: 50, radius: 100 } });
    await whenLast(id, 'yardStatus', 'OUTSIDE');
    await upload(platform.httpUrl, device, { lat: 50, lon: 50 });
    await whenValues(id, 'yardEvent', ['ENTERED']);

    const stranger = await newTenant();
    const own = (await stranger.newDevice()).entity.id;
    for (const foreign of [yard, { entityType: 'TENANT', id: tenant.tenantId }])
      expect(
        (await stranger.request('POST', '/api/calculatedField', fieldBody(own, fence(foreign))))
          .status,
      ).toBe(403);
    expect((await tenant.request('DELETE', `/api/asset/${yard.id}`)).status).toBe(400);
    await tenant.delete(`/api/device/${id.id}`);
    await tenant.delete(`/api/asset/${yard.id}`);
  },
);

test.concurrent(
  'a position right after the deletion of a related zone is judged by the others',
  async () => {
    const device = await tenant.newDevice();
    const { id } = device.entity;
    const zones = [await newAsset(), await newAsset()];
    for (const [latitude, zone] of zones.entries()) {
      await set(zone, { perimeter: { latitude, longitude: 0, radius: 100 } });
      await relate(id, zone);
    }
    await send(device, 0, { lat: 5, lon: 0 });
    await startField(tenant, id, {
      type: 'GEOFENCING',
      entityCoordinates: { latitudeKeyName: 'lat', longitudeKeyName: 'lon' },
      zoneGroups: {
        site: {
          refDynamicSourceConfiguration: { type: 'RELATION_PATH_QUERY', levels: [CONTAINS] },
          perimeterKeyName: 'perimeter',
          reportStrategy: 'REPORT_TRANSITION_EVENTS_AND_PRESENCE_STATUS',
        },
      },
      output: toSeries(),
    });
    await whenLast(id, 'siteStatus', 'OUTSIDE');
    await tenant.delete(`/api/asset/${zones[0].id}`);
    await upload(platform.httpUrl, device, { lat: 1, lon: 0 });
    await whenValues(id, 'siteEvent', ['ENTERED']);
  },
);

test.concurrent("a chain gets an alarm's updates from when it links them", async () => {
  const jsScript = `return {msg: {seen: Number(msg.details.data)}, metadata: {ts: msg.details.data}, msgType: 'POST_TELEMETRY_REQUEST'};`;
  const nodes = {
    profile: ['profile.TbDeviceProfileNode'],
    types: ['filter.TbMsgTypeSwitchNode'],
    note: ['transform.TbTransformMsgNode', { jsScript }],
    save: [SAVE_SERIES],
  };
  const links = [
    ['profile', 'Success', 'types'],
    ['types', 'Post telemetry', 'save'],
    ['types', 'Alarm Created', 'note'],
    ['note', 'Success', 'save'],
  ];
  const device = await deviceWithChain(tenant, nodes, links);
  const rule = await startField(tenant, device.entity.id, alarmRule(when('x > 10')));
  await tenant.post('/api/calculatedField', { ...rule, debugSettings: null });
  const report = async (x) => {
    await send(device, x, { x });
    await eventually(async () =>
      expect(await alarmsOf(tenant, device.entity.id)).toMatchObject([
        { details: { data: `${x}` } },
      ]),
    );
  };
  for (const x of [11, 12, 13]) await report(x);
  await saveNodes(tenant, device.chain.id, nodes, [...links, ['types', 'Alarm Updated', 'note']]);
  for (const x of [14, 15, 16]) await report(x);
  await eventually(async () =>
    expect((await seriesOf(device.entity.id, 'seen')).map(({ value }) => value).slice(-2)).toEqual([
      15, 16,
    ]),
  );
});

test.concurrent("a new customer's results do not stem from the last one's readings", async () => {
  const [a, b] = await Promise.all(
    [1, 2].map(() => tenant.post('/api/customer', { title: unique('customer') })),
  );
  const device = await tenant.newDevice({ customerId: a.id });
  const { id } = device.entity;
  const window = { refEntityKey: { key: 'x', type: 'TS_ROLLING' }, limit: 10, timeWindow: 600_000 };
  await startField(tenant, id, simple({ ...X, k: latest('k') }, 'x * k'));
  await startField(tenant, id, {
    type: 'SCRIPT',
    arguments: { window },
    expression: 'return {first: window.first()};',
    output: toSeries(),
  });
  await upload(platform.httpUrl, device, { x: 777, k: 1 });
  await whenValues(id, 'y', [777]);
  await whenValues(id, 'first', [777]);
  await tenant.post(`/api/customer/${b.id.id}/device/${id.id}`);
  for (const values of [{ k: 2 }, { x: 5 }]) await upload(platform.httpUrl, device, values);
  await whenValues(id, 'y', [777, 10]);
  await whenValues(id, 'first', [777, 5]);
});

test.concurrent("a day's result goes with its only reading", async () => {
  const device = await tenant.newDevice();
  const { id } = device.entity;
  await startField(tenant, id, {
    type: 'ENTITY_AGGREGATION',
    arguments: X,
    metrics: { sum: { function: 'SUM', input: { type: 'key', key: 'x' } } },
    interval: { type: 'DAY', tz: 'UTC' },
    watermark: { duration: 3600 },
    produceIntermediateResult: true,
    output: toSeries(),
  });
  await upload(platform.httpUrl, device, { x: 5 });
  await whenValues(id, 'sum', [5]);
  await tenant.delete(`${pathOf(id)}/timeseries/delete?keys=x&deleteAllDataForKeys=true`);
  await whenValues(id, 'sum', []);
  await eventually(async () =>
    expect(await tenant.get(`${pathOf(id)}/keys/timeseries`)).toEqual([]),
  );
});

test.concurrent('a tenant whose fields name its devices can be deleted', async () => {
  const other = await newTenant();
  const [a, b] = [(await other.newDevice()).entity.id, (await other.newDevice()).entity.id];
  const asset = await other.post('/api/asset', { name: 'Site' });
  for (const [owner, refEntityId] of [
    [a, b],
    [b, a],
    [asset.id, a],
  ])
    await other.post(
      '/api/calculatedField',
      fieldBody(owner, simple({ x: latest('x', { refEntityId }) }, 'x')),
    );
  await sysadmin.delete(`/api/tenant/${other.tenantId}`);
  await eventually(async () =>
    expect((await sysadmin.request('GET', `/api/tenant/${other.tenantId}`)).status).toBe(404),
  );
});

describe('a backfill', () => {
  const pathFor = (field) => `/api/calculatedField/${field.id.id}/backfill`;
  async function backfill(field, startTs = T0, endTs = T0 + 86_400_000 * 3) {
    expect(await tenant.post(pathFor(field), { startTs, endTs })).toMatchObject({
      status: 'RUNNING',
      progress: 0,
    });
    return eventually(async () => {
      const job = await tenant.get(pathFor(field));
      expect(job.status).not.toBe('RUNNING');
      return job;
    }, 30_000);
  }
  const store = (entityId, samples) => tenant.post(`${pathOf(entityId)}/timeseries/ANY`, samples);

  test.concurrent(
    'gives each past reading of each member its result, and raises no alarm',
    async () => {
      const type = unique('type');
      const [long, short] = [
        (await tenant.newDevice({ type })).entity,
        (await tenant.newDevice({ type })).entity,
      ];
      await store(long.id, [
        { ts: T0 - 1, values: { k: 2 } },
        ...Array.from({ length: 2500 }, (_, x) => ({ ts: T0 + x, values: { x } })),
      ]);
      await store(
        short.id,
        [1, 'text', 3].map((x, at) => ({ ts: T0 + at, values: { x, k: at } })),
      );
      const field = await startField(
        tenant,
        long.deviceProfileId,
        simple({ ...X, k: latest('k') }, 'x * k'),
      );
      await startField(
        tenant,
        long.id,
        alarmRule(when('x == 20'), { arguments: { x: latest('y') } }),
      );
      expect(await backfill(field)).toMatchObject({
        status: 'COMPLETED',
        progress: 1,
        results: 2502,
        failures: 1,
        error: "Argument 'x' is not a number.",
      });
      expect(await seriesOf(long.id, 'y')).toEqual(
        Array.from({ length: 2500 }, (_, x) => ({ ts: T0 + x, value: 2 * x })),
      );
      await whenValues(short.id, 'y', [0, 6]);
      expect(await alarmsOf(tenant, long.id)).toEqual([]);
    },
  );

  test.concurrent("writes a counter's daily consumption", async () => {
    const { id } = (await tenant.newDevice()).entity;
    const day = Date.UTC(2023, 10, 15);
    await store(
      id,
      [100, 110, 125, 5].map((x, half) => ({ ts: day + half * 43_200_000 + 1, values: { x } })),
    );
    const metric = (name) => ({ function: name, input: { type: 'key', key: 'x' } });
    const metrics = { used: metric('INCREASE'), kinds: metric('COUNT_UNIQUE') };
    const field = await startField(tenant, id, {
      type: 'ENTITY_AGGREGATION',
      arguments: X,
      metrics,
      interval: { type: 'DAY', tz: 'UTC' },
      output: toSeries(),
    });
    expect(await backfill(field)).toMatchObject({ status: 'COMPLETED' });
    expect(await seriesOf(id, 'used')).toEqual([
      { ts: day, value: 10 },
      { ts: day + 86_400_000, value: 20 },
    ]);
    await whenValues(id, 'kinds', [2, 2]);
  });

  test.concurrent('can be cancelled, and never overwrites what it reads', async () => {
    const { id } = (await tenant.newDevice()).entity;
    await store(
      id,
      [1, 2].map((x) => ({ ts: T0 + x, values: { x } })),
    );
    const metrics = { n: { function: 'COUNT', input: { type: 'key', key: 'x' } } };
    const endless = await startField(tenant, id, {
      type: 'ENTITY_AGGREGATION',
      arguments: X,
      metrics,
      interval: { type: 'CUSTOM', tz: 'UTC', durationSec: 60 },
      output: toSeries(),
    });
    await tenant.post(pathFor(endless), { startTs: 0, endTs: T0 });
    expect((await tenant.request('POST', pathFor(endless), { startTs: 0, endTs: T0 })).status).toBe(
      400,
    );
    expect(await tenant.delete(pathFor(endless))).toMatchObject({ status: 'CANCELLED' });

    const own = await startField(tenant, id, simple(X, 'x * 10', toSeries('x')));
    expect(await backfill(own)).toMatchObject({
      status: 'FAILED',
      error: expect.stringContaining("reads 'x' too"),
    });
    await whenValues(id, 'x', [1, 20]);
  });
});
