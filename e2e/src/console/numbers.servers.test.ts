// What charts, dashboards and a device's tabs show is what is stored.
import { execSync } from 'node:child_process';
import { ME, mqttDevice, newProfile, RPC } from '../harness/device-clients.js';
import { telemetryPath } from '../harness/tenant.js';
import {
  choose,
  click,
  field,
  fill,
  fromMenu,
  role,
  row,
  sees,
  soon,
  submit,
  useConsole,
} from './browser.js';

const site = useConsole('embedded');
const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

const store = (tenant, { id }, from, count, valuesAt) =>
  tenant.post(
    `${telemetryPath(id)}/timeseries/ANY`,
    Array.from({ length: count }, (_, at) => ({ ts: from + at * MINUTE, values: valuesAt(at) })),
  );

/** For each quarter of the chart's width, whether anything is drawn there in colour. */
const drawnQuarters = (canvas) =>
  canvas.evaluate((element) =>
    [0.1, 0.4, 0.6, 0.9].map((share) => {
      const { data } = element
        .getContext('2d')
        .getImageData(element.width * share, 0, 2, element.height);
      return data.some((red, at) => at % 4 === 0 && data[at + 3] > 200 && data[at + 1] - red > 80);
    }),
  );

test('a chart counts only its range, shows booleans and outages, and rounds nothing', async () => {
  const tenant = await site.newTenant();
  const device = await tenant.newDevice();
  const start = Math.floor(Date.now() / DAY) * DAY - 10 * DAY;
  const week = 7 * 1440;
  await store(tenant, device, start, week, (at) => ({ kwh: 1, count: at, door: at > week - 60 }));
  for (const day of [0, 5.5])
    await store(tenant, device, start + day * DAY, 2160, () => ({ latitude: 52.520053 }));
  const history = (query, from, length) =>
    `/devices/${device.id}/history?${query}&from=${from}&to=${from + length}`;

  const page = await site.open(tenant, history('key=kwh&agg=SUM', start + DAY, DAY));
  await sees(page, /^1,440\s+in all$/);
  await page.goto(history('key=kwh&agg=SUM', start + DAY + 7 * MINUTE, DAY));
  await sees(page, /^1,440\s+in all$/);
  await page.goto(history('key=count&agg=MAX', start, HOUR + 7.5 * MINUTE));
  await sees(page.locator('figcaption'), /^67\s*$/);
  await page.goto(history('key=count', start + DAY, DAY));
  await choose(page, 'Aggregation', 'Increase');
  await sees(page, /^1,440\s+in all$/);

  await page.goto(history('key=door', start, 7 * DAY));
  await role(page, 'img', 'Chart of door, 10,080 points').waitFor();
  await sees(page.locator('figcaption'), /^1\s*$/);
  await choose(page, 'Aggregation', 'Sum');
  await sees(page, /^59\s+in all$/);

  await store(tenant, device, start - HOUR, 1, () => ({ valve: true }));
  await page.goto(history('key=valve', start, DAY));
  await soon(async () => expect(await drawnQuarters(page.locator('canvas'))).not.toContain(false));

  await page.goto(history('key=latitude', start, 7 * DAY));
  await sees(page, 'avg per 30 min');
  const canvas = page.locator('canvas');
  await soon(async () => expect(await drawnQuarters(canvas)).toEqual([true, false, false, true]));
  await canvas.hover({ position: { x: 150, y: 100 } });
  await sees(page.locator('.chart-tooltip'), '52.520053');
});

test('a dashboard outlives a malformed widget, another’s save and a renamed profile, and asks before it drops edits', async () => {
  const tenant = await site.newTenant();
  const profile = await newProfile(tenant, undefined, { name: 'Pumps' });
  await tenant.newDevice({ name: 'North pump', deviceProfileId: profile.id });
  const malformed = [null, { id: 'b', type: 'sunburst', title: 'Shares' }];
  const { id } = await tenant.post('/api/dashboard', {
    title: 'Plant',
    configuration: { format: 'thornbill/1', widgets: malformed },
  });
  const page = await site.open(tenant, `/dashboards/${id.id}`);
  await sees(role(page, 'region', 'Shares'), 'Its type must be one of');

  await click(page, 'Edit');
  await fromMenu(page, 'Add widget', 'Entity table');
  await submit(page, /^Add widget/, 'Add', (dialog) => choose(dialog, 'Profile', 'Pumps'));
  await click(page, 'Cancel');
  await submit(page, 'Discard your changes?', 'Cancel');
  const stored = await tenant.get(`/api/dashboard/${id.id}`);
  await tenant.post('/api/dashboard', { ...stored, title: 'Works' });
  await click(page, 'Save');
  await role(page, 'heading', 'Works').waitFor();
  await click(page, 'Save my changes');
  await sees(page, /^Saved/);
  const { title, configuration } = await tenant.get(`/api/dashboard/${id.id}`);
  expect([title, configuration.widgets.slice(0, 2)]).toEqual(['Works', malformed]);

  await tenant.post('/api/deviceProfile', { ...profile, name: 'Old pumps' });
  await page.reload();
  await sees(role(page, 'region', 'Entity table'), 'North pump');
});

test('in German, a value card keeps text, a point is in doubt, and a changed attribute is asked about', async () => {
  const tenant = await site.newTenant();
  const device = await tenant.newDevice();
  await store(tenant, device, Date.now(), 1, () => ({ version: '1.10', load: 1250.5 }));
  const entity = { entityType: 'DEVICE', id: device.id };
  const widgets = ['version', 'load'].map((key) => ({ type: 'value', entity, keys: [key] }));
  const configuration = { format: 'thornbill/1', widgets };
  const { id } = await tenant.post('/api/dashboard', { title: 'Cards', configuration });
  const page = await site.open(tenant, `/dashboards/${id.id}`, { locale: 'de-DE' });
  await sees(role(page, 'region', 'version'), /^1\.10$/);
  await sees(role(page, 'region', 'load'), /^1,250\.5$/);

  const setLimit = (limit) => tenant.post(`${telemetryPath(device.id)}/SERVER_SCOPE`, { limit });
  await setLimit(5);
  await page.goto(`/devices/${device.id}/attributes`);
  await fromMenu(row(page, 'limit'), /^Actions/, 'Edit');
  await fill(page, { Value: '1.000' });
  await click(page, 'Save');
  await sees(page, 'Type 1000 or 1.');
  await setLimit(99);
  await fill(page, { Value: '1000' });
  await click(page, 'Save');
  await submit(page, 'Replace limit?', 'Replace');
  expect(await tenant.attributes(device.id, 'SERVER_SCOPE')).toMatchObject({ limit: 1000 });
});

test('a persistent call is sent once, waits for its device, and replies are shown as they were sent', async () => {
  const tenant = await site.newTenant();
  const device = await tenant.newDevice();
  const page = await site.open(tenant, `/devices/${device.id}/rpc`);
  await fill(page, { Method: 'readMeter' });
  await click(page, 'Persistent', 'switch');
  expect(await field(page, 'Expires after, in hours').inputValue()).toBe('24');
  // The second half of a double click comes when the first call is over.
  await role(page, 'button', 'Send').hover();
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await sees(row(page, 'readMeter'), 'Queued');
  }
  const storedCalls = () => tenant.get(`/api/rpc/persistent/device/${device.id}?page=0&pageSize=1`);
  const { data } = await storedCalls();
  expect(Math.round((data[0].expirationTime - data[0].createdTime) / MINUTE)).toBe(24 * 60);

  const client = await mqttDevice(site.deployment.endpoints.mqttUrl, device.token);
  const answer = async (reply) =>
    client.publish(`${ME}/rpc/response/${(await client.next()).topic.split('/').at(-1)}`, reply);
  await client.subscribe(RPC);
  await answer('{"serial":9007199254740993}');
  await sees(row(page, 'readMeter'), '{"serial":9007199254740993}');

  await click(page, 'Persistent', 'switch');
  await click(page, 'Send');
  await answer('OK');
  await sees(role(page, 'group', 'Reply'), /^OK$/);
  expect((await storedCalls()).totalElements).toBe(1);
});

test.each([
  ['MQTT', 'CoAP'],
  ['CoAP', 'MQTT'],
])(
  'the Connect tab sends Protobuf to a %s profile that expects it, and offers no %s',
  async (protocol, other) => {
    const tenant = await site.newTenant();
    const schema = 'syntax = "proto3"; message Reading { optional double level = 1; }';
    const payloads = {
      transportPayloadTypeConfiguration: {
        transportPayloadType: 'PROTOBUF',
        deviceTelemetryProtoSchema: schema,
        deviceAttributesProtoSchema: schema,
      },
    };
    const profile = await newProfile(
      tenant,
      protocol === 'MQTT'
        ? { type: 'MQTT', deviceTelemetryTopic: 'tanks/+', ...payloads }
        : { type: 'COAP', coapDeviceTypeConfiguration: { coapDeviceType: 'DEFAULT', ...payloads } },
    );
    const device = await tenant.newDevice({ deviceProfileId: profile.id });
    const page = await site.open(tenant, `/devices/${device.id}/connect`);
    const command = await role(page, 'group', protocol).innerText();
    expect(await role(page, 'group', other).count()).toBe(0);
    const pasted = command.replace('coap-client', 'coap-client-notls');
    execSync(pasted, { timeout: 30_000, stdio: 'pipe', env: { PATH: process.env.PATH } });
    await sees(row(page, 'level'), '25.0');
  },
);
