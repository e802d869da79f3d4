// Each form is checked by what the platform then does.
import { ME, mqttDevice } from '../harness/device-clients.js';
import { upload } from '../harness/rule-chains.js';
import { telemetryPath } from '../harness/tenant.js';
import {
  choose,
  click,
  downloaded,
  drag,
  fill,
  fromMenu,
  giveFile,
  role,
  row,
  save,
  sees,
  soon,
  submit,
  useConsole,
} from './browser.js';

const site = useConsole('embedded');

test("a profile's forms set provisioning, topics, the thing model and an alarm rule", async () => {
  const tenant = await site.newTenant();
  const page = await site.open(tenant, '/device-profiles');
  await click(page, 'Add profile');
  await submit(page, 'Add profile', 'Add profile', { Name: 'Freezer' });
  await click(role(page, 'navigation', 'Sections'), 'Alarm rules', 'link');
  await click(page, 'Add alarm rule');
  await fill(page, { 'Alarm type': 'Thawing', Key: 'celsius', Value: '-2.5' });
  await click(page, 'Add timing, schedule or details');
  await choose(page, 'Timing', 'After repeats');
  await fill(page, { 'Times in a row': '2' });
  await save(page, '/api/calculatedField');
  await click(page, 'Alarm rules of Freezer', 'link');
  await click(page, 'Thing model', 'link');
  await click(page, 'Add key');
  await fill(page, { Key: 'celsius', Maximum: '50', 'Counter rolls over at': '100' });
  await click(page, 'Transport', 'link');
  await choose(page, 'Transport', 'MQTT');
  await fill(page, { Telemetry: 'cold/+' });
  await click(page, 'Provisioning', 'link');
  await choose(page, 'Provisioning', 'Create new devices');
  await fill(page, { 'Provision key': 'freezers', 'Provision secret': 'frost' });

  page.once('dialog', (question) => question.dismiss());
  await click(page, 'Alarms', 'link');
  await save(page, '/api/deviceProfile');
  const { data } = await tenant.get('/api/deviceProfiles?page=0&pageSize=1&textSearch=Freezer');
  expect(data[0].profileData.thingModel.telemetry).toMatchObject([{ counter: { rollOver: 100 } }]);

  const { httpUrl, mqttUrl } = site.deployment.endpoints;
  const body = JSON.stringify({
    deviceName: 'F1',
    provisionDeviceKey: 'freezers',
    provisionDeviceSecret: 'frost',
  });
  const { credentialsValue } = await (
    await fetch(`${httpUrl}/api/v1/provision`, { method: 'POST', body })
  ).json();
  const client = await mqttDevice(mqttUrl, credentialsValue);
  for (const celsius of [999, -2, -1]) expect(await client.publish('cold/1', { celsius })).toBe(0);
  await page.goto('/alarms');
  await click(page, 'Thawing F1');
  await click(role(page, 'dialog'), 'F1', 'link');
  await click(page, 'Events', 'link');
  await sees(role(page, 'table', 'Events'), 'celsius');
});

test("a device's page zooms and exports history, sets attributes, calls it, relates it and updates it", async () => {
  const tenant = await site.newTenant();
  const device = await tenant.newDevice({ name: 'Lift' });
  const asset = await tenant.post('/api/asset', { name: 'Tower' });
  const now = Date.now();
  await tenant.post(
    `${telemetryPath(device.id)}/timeseries/ANY`,
    [55, 30, 5].map((minutes) => ({ ts: now - minutes * 60_000, values: { floor: minutes } })),
  );
  const client = await mqttDevice(site.deployment.endpoints.mqttUrl, device.token);
  await client.echoCalls();

  const page = await site.open(tenant, '/ota-packages');
  await click(page, 'Add package');
  await submit(page, 'Add package', 'Add package', async (dialog) => {
    await fill(dialog, { Title: 'lift', Version: '2.0' });
    await choose(dialog, 'Device profile', 'default');
    await dialog.locator('[type=file]').setInputFiles({
      name: 'lift.bin',
      mimeType: 'application/octet-stream',
      buffer: Buffer.from('image'),
    });
  });

  await page.goto(`/devices/${device.id}/history`);
  const canvas = role(page, 'img', 'Chart of floor, 3 points').locator('canvas');
  const { x, y, width } = await canvas.boundingBox();
  await drag(canvas, { x: x + width / 50, y: y + 50 });
  await role(page, 'img', /^Chart of floor, [12] points?$/).waitFor();
  await choose(page, 'Range', 'Last 24 hours');
  await choose(page, 'Aggregation', 'Count');
  await sees(page, 'count per 30 min');
  await click(page, 'Export');
  const csv = await downloaded(page, () => submit(page, 'Export history', 'Export'));
  expect(
    csv
      .trim()
      .split(/\r?\n/)
      .map((line) => line.split(',').at(-1)),
  ).toEqual(['"floor"', '55', '30', '5']);

  const exact = '9007199254740993';
  await client.subscribe(`${ME}/attributes`);
  await page.goto(`/devices/${device.id}/attributes?scope=SHARED_SCOPE`);
  await click(page, 'Add attribute');
  await submit(page, 'Add attribute', 'Save', async (dialog) => {
    await choose(dialog, 'Type', 'Number');
    await fill(dialog, { Key: 'serial', Value: exact });
  });
  await sees(row(page, 'serial'), exact);
  expect((await client.next()).text).toBe(`{"serial":${exact}}`);

  await click(page, 'RPC', 'link');
  await fill(page, { Method: 'goTo', Parameters: '{"floor": 12}' });
  await click(page, 'Send');
  await sees(role(page, 'group', 'Reply'), '"floor": 12');

  await click(page, 'Relations', 'link');
  await click(page, 'Add relation');
  await submit(page, 'Add relation', 'Add', async (dialog) => {
    await choose(dialog, 'Kind', 'Asset');
    await choose(dialog, 'Asset', asset.name);
  });
  await sees(row(page, 'Tower'), 'Outgoing');

  await click(page, 'Firmware', 'link');
  await choose(page, 'Firmware package', 'lift 2.0');
  await save(page, '/api/device');
  await sees(page.locator('dl'), 'lift 2.0');

  await page.goto(`/devices/${device.id}/credentials`);
  await fill(page, { 'Access token': 'new-lift-token' });
  await save(page, '/api/device/credentials');
  await upload(site.deployment.endpoints.httpUrl, { token: 'new-lift-token' }, { floor: 1 });
});

test('a chain file is imported, every type of node has a form, and an export keeps what was not edited', async () => {
  const tenant = await site.newTenant();
  const types = await tenant.get(
    '/api/components?componentTypes=FILTER,ENRICHMENT,TRANSFORMATION,ACTION,EXTERNAL,FLOW',
  );
  const nodes = [
    { type: 'com.example.Unknown', name: 'Stranger', configuration: { kept: [1] } },
    {
      type: types.find(({ name }) => name === 'rename keys').clazz,
      name: 'Rename',
      configurationVersion: 2,
      configuration: { renameIn: 'DATA', renameKeysMapping: { a: 'b' }, extra: true },
    },
  ];
  const connections = ['Yes', 'No'].map((type) => ({ fromIndex: 0, toIndex: 1, type }));
  const page = await site.open(tenant, '/rule-chains');
  await giveFile(page, 'Import', 'other.json', '{"title": "No chain"}');
  await sees(page, 'other.json is not a rule chain');
  await giveFile(
    page,
    'Import',
    'chain.json',
    JSON.stringify({
      ruleChain: { name: 'Brought', root: true },
      metadata: { firstNodeIndex: 0, nodes, connections },
    }),
  );

  const [palette, inspector] = [
    role(page, 'complementary', 'Palette'),
    role(page, 'complementary', 'Inspector'),
  ];
  await page.locator('.react-flow__node', { hasText: 'Rename' }).press('Enter');
  await fill(inspector, { Value: 'c' });
  await fromMenu(page, 'Rule chain actions', 'Rename');
  await submit(page, 'Rename Brought', 'Rename', { Name: 'Renamed' });
  await role(page, 'heading', 'Renamed').waitFor();
  await save(page, '/api/ruleChain/metadata');
  const exported = async (action) =>
    JSON.parse(await downloaded(page, () => fromMenu(page, 'Rule chain actions', action)));
  expect((await exported('Export')).metadata.nodes[0].configuration).toBe('<secret left out>');
  expect(await exported('Export with secrets')).toMatchObject({
    ruleChain: { name: 'Renamed', root: false },
    metadata: {
      firstNodeIndex: 0,
      connections: expect.arrayContaining(connections),
      nodes: [nodes[0], { configuration: { renameKeysMapping: { a: 'c' }, extra: true } }],
    },
  });

  const buttons = await palette.locator('[draggable]').all();
  expect(buttons).toHaveLength(types.length);
  for (const button of buttons) {
    await button.dispatchEvent('click');
    const name = await button.innerText();
    // A JSON editor is the form's last resort.
    expect([
      name,
      await inspector.locator('h2').innerText(),
      await inspector.locator('.json-field').count(),
    ]).toEqual([name, name, 0]);
    await page.locator('[aria-label=Undo]').dispatchEvent('click');
  }
  await soon(async () => expect(await role(page, 'button', 'Save').isDisabled()).toBe(true));
});

test('a node that was imported without its secret asks for it', async () => {
  const node = {
    type: 'org.thingsboard.rule.engine.rabbitmq.TbRabbitMqNode',
    name: 'Broker',
    configuration: { host: '127.0.0.1', port: 1, password: '<secret left out>' },
  };
  const page = await site.open(await site.newTenant(), '/rule-chains');
  const file = { ruleChain: { name: 'Bare' }, metadata: { nodes: [node] } };
  await giveFile(page, 'Import', 'chain.json', JSON.stringify(file));
  await page.locator('.react-flow__node', { hasText: 'Broker' }).press('Enter');
  await sees(page, 'The node needs a secret: enter password');
  await fill(role(page, 'complementary', 'Inspector'), { Password: 'hunter2' });
  await save(page, '/api/ruleChain/metadata');
  await page.getByText('The node needs a secret').waitFor({ state: 'hidden' });
});

test('a dashboard in an unknown format says so, and stays as it is', async () => {
  const tenant = await site.newTenant();
  const configuration = { panels: [{ type: 'stat' }] };
  const { id } = await tenant.post('/api/dashboard', { title: 'Old', configuration });
  const page = await site.open(tenant, `/dashboards/${id.id}?edit=true`);
  await sees(page, 'cannot be shown');
  await click(page, 'Dashboards', 'link');
  await fromMenu(row(page, 'Old'), 'Actions', 'Rename');
  await submit(page, 'Rename Old', 'Rename', { Name: 'Older' });
  const stored = await tenant.get(`/api/dashboard/${id.id}`);
  expect([stored.title, stored.configuration]).toEqual(['Older', configuration]);
});

test("an entity view's form limits what it shows", async () => {
  const tenant = await site.newTenant();
  const device = await tenant.newDevice({ name: 'Meter' });
  await tenant.post(`${telemetryPath(device.id)}/timeseries/ANY`, { energy: 4711, cost: 9 });
  const page = await site.open(tenant, '/entity-views');
  await click(page, 'Add entity view');
  await submit(page, 'Add entity view', 'Add entity view', async (dialog) => {
    await fill(dialog, { Name: 'Flat', From: '2020-01-01T00:00' });
    await choose(dialog, 'Device', 'Meter');
    await fill(dialog, { 'Time series': 'energy' });
    await page.keyboard.press('Enter');
  });
  await sees(page, /4.?711/);
  const view = await tenant.get('/api/tenant/entityView?entityViewName=Flat');
  expect(view).toMatchObject({ entityId: device.entity.id, keys: { timeseries: ['energy'] } });
  expect(new Date(view.startTimeMs + 86_400_000).getUTCFullYear()).toBe(2020);
});
