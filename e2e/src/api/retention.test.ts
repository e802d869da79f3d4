import {
  eventually,
  newTenant,
  platform,
  sysadmin,
  telemetryPath,
  unique,
} from '../harness/index.js';
import { deadLetters, deviceWithChain, SAVE_SERIES, upload } from '../harness/rule-chains.js';

const DAY_S = 86_400;
const now = Date.now();
/** Each value is its own age in days. */
const readings = [0, 2, 20, 200].map((age) => ({ ts: now - age * DAY_S * 1000, values: { age } }));

const compact = async () =>
  expect(await sysadmin.post('/api/storage/compact')).toMatchObject({ complete: true });
const agesOf = async (tenant, { id }) =>
  (await tenant.history(id, 'age')).map(({ value }) => value).reverse();
const setTtl = (tenant, { entityType, id }, TTL) =>
  tenant.post(`/api/plugins/telemetry/${entityType}/${id}/SERVER_SCOPE`, { TTL });

async function filled(tenant, fields = {}, ttl = '') {
  const device = await tenant.newDevice(fields);
  await tenant.post(`${telemetryPath(device.id)}/timeseries/ANY${ttl}`, readings);
  return device;
}

async function sent(tenant, device) {
  await upload(platform.httpUrl, device, readings);
  await eventually(async () => expect(await agesOf(tenant, device)).toContain(0));
  return device;
}

test('a TTL of a call, a node, a message or a tenant profile ends the life of points, before and after compaction', async () => {
  const configuration = { type: 'DEFAULT', defaultStorageTtlDays: 100 };
  const profile = await sysadmin.post('/api/tenantProfile', {
    name: unique('profile'),
    profileData: { configuration },
  });
  const [tenant, unlimited] = [await newTenant({ tenantProfileId: profile.id }), await newTenant()];
  const save = [SAVE_SERIES, { defaultTTL: 10 * DAY_S }];
  const tbelScript = `metadata.TTL = '${DAY_S}'; return {msg: msg, metadata: metadata, msgType: msgType};`;
  const mark = ['transform.TbTransformMsgNode', { scriptLang: 'TBEL', tbelScript }];
  const cases = [
    [unlimited, await filled(unlimited), [0, 2, 20, 200]],
    [tenant, await filled(tenant), [0, 2, 20]],
    [tenant, await sent(tenant, await tenant.newDevice()), [0, 2, 20]],
    [tenant, await filled(tenant, {}, `/${DAY_S}`), [0]],
    [tenant, await sent(tenant, await deviceWithChain(tenant, { save })), [0, 2]],
    [
      tenant,
      await sent(
        tenant,
        await deviceWithChain(tenant, { mark, save }, [['mark', 'Success', 'save']]),
      ),
      [0],
    ],
  ];
  for (const step of [() => undefined, compact]) {
    await step();
    for (const [owner, device, ages] of cases)
      await eventually(async () => expect(await agesOf(owner, device)).toEqual(ages));
  }
}, 60_000);

test('a TTL that is no number stores nothing, and says so', async () => {
  const tenant = await newTenant();
  const tbelScript = `metadata.TTL = 'a week'; return {msg: msg, metadata: metadata, msgType: msgType};`;
  const nodes = {
    mark: ['transform.TbTransformMsgNode', { scriptLang: 'TBEL', tbelScript }],
    save: [SAVE_SERIES],
  };
  const device = await deviceWithChain(tenant, nodes, [['mark', 'Success', 'save']]);
  await upload(platform.httpUrl, device, readings[0]);
  await eventually(async () =>
    expect(await deadLetters(tenant)).toMatchObject([
      { cause: expect.stringContaining('TTL must be a whole number') },
    ]),
  );
  expect(await agesOf(tenant, device)).toEqual([]);
});

test("the TTL attribute holds for stored points, and a customer's outranks its tenant's", async () => {
  const tenant = await newTenant();
  const [brief, lasting, silent] = await Promise.all(
    ['Brief', 'Lasting', 'Silent'].map(
      async (title) => (await tenant.post('/api/customer', { title })).id,
    ),
  );
  const devices = await Promise.all(
    [null, brief, lasting, silent].map((customerId) => filled(tenant, { customerId })),
  );
  const old = await tenant.newDevice();
  await tenant.post(`${telemetryPath(old.id)}/timeseries/ANY`, readings.slice(2));
  await compact();
  const tenantId = { entityType: 'TENANT', id: tenant.tenantId };
  await Promise.all([
    setTtl(sysadmin, tenantId, 10 * DAY_S),
    setTtl(tenant, brief, `${DAY_S}`),
    setTtl(tenant, lasting, 0),
  ]);
  expect(await Promise.all(devices.map((device) => agesOf(tenant, device)))).toEqual([
    [0, 2],
    [0],
    [0, 2, 20, 200],
    [0, 2],
  ]);
  const query = `keys=age&agg=MAX&startTs=0&endTs=${now + 1}&interval=${now + 1}`;
  const { age } = await tenant.get(`${telemetryPath(devices[0].id)}/values/timeseries?${query}`);
  expect(age).toMatchObject([{ value: '2' }]);

  // The latest value never expires, and lifting a new TTL brings everything back.
  await compact();
  expect([await agesOf(tenant, old), await tenant.latest(old.id)]).toEqual([[], { age: 20 }]);
  await setTtl(sysadmin, tenantId, 0);
  expect(await agesOf(tenant, old)).toEqual([20, 200]);
}, 60_000);
