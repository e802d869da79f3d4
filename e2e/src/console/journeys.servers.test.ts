// What users come to the console for, on the monolith and on the cluster.
import { execSync } from 'node:child_process';
import { ME, mqttDevice, RPC } from '../harness/device-clients.js';
import { deadLetters, deviceWithChain, SAVE_SERIES, upload } from '../harness/rule-chains.js';
import { newCustomerUser } from '../harness/users.js';
import {
  choose,
  click,
  drag,
  field,
  fill,
  fromMenu,
  logIn,
  role,
  row,
  save,
  sees,
  soon,
  submit,
  useConsole,
} from './browser.js';
import { dashboardJourneys } from './dashboard-journeys.js';
import { signOnAcrossCores } from './sign-on-journeys.js';

const METADATA = '/api/ruleChain/metadata';

describe.each(['embedded', 'cluster'])('%s', (shape) => {
  const site = useConsole(shape, { THORNBILL_OUTBOUND_ALLOW: 'localhost' });
  const connect = ({ token }) => mqttDevice(site.deployment.endpoints.mqttUrl, token);
  const send = (device, values) => upload(site.deployment.endpoints.httpUrl, device, values);

  test('a first login leads to a live chart, fed by the pasted MQTT, HTTP and CoAP commands', async () => {
    const { endpoints } = site.deployment;
    if (shape === 'cluster') {
      // Only the operator knows where the transports are.
      const jsonValue = await site.system.get('/api/system/connectivity');
      for (const protocol of ['mqtt', 'http', 'coap'])
        jsonValue[protocol].port = Number(new URL(endpoints[`${protocol}Url`]).port);
      await site.system.post('/api/admin/settings', { key: 'connectivity', jsonValue });
    }
    const page = await site.open();
    await logIn(page, 'tenant@thornbill.local', endpoints.password);
    await sees(page, 'Connect your first device');
    await click(page, 'Add device');
    await submit(page, 'Add device', 'Add device', { Name: 'Boiler' });
    await sees(page, 'Waiting for the first value');

    for (const [index, protocol] of ['MQTT', 'HTTP', 'CoAP'].entries()) {
      const command = await role(page, 'group', protocol).innerText();
      const pasted = command
        .replace(':25}', `:3${index}.5}`)
        .replace('coap-client', 'coap-client-notls');
      execSync(pasted, { timeout: 30_000, stdio: 'pipe', env: { PATH: process.env.PATH } });
      await role(page, 'img', new RegExp(`^Chart of temperature, ${index + 1} point`))
        .locator('canvas')
        .waitFor();
      await sees(row(page, 'temperature'), `3${index}.5`);
    }

    await click(page, 'Home', 'link');
    await role(page, 'link', /^Devices active 1 of/).waitFor();
    await soon(async () => {
      await page.reload();
      expect(
        await page
          .locator('.figure', { hasText: 'Messages a second' })
          .locator('strong')
          .innerText(),
      ).toMatch(/^0\.0[1-9]$/);
    });
  });

  test('a chain built in the editor raises an alarm, which is then acknowledged', async () => {
    const tenant = await site.newTenant();
    const device = await tenant.newDevice({ name: 'Kiln' });
    const page = await site.open(tenant, '/rule-chains');
    await click(page, 'Add rule chain');
    await submit(page, 'Add rule chain', 'Add rule chain', { Name: 'Overheating' });
    const [palette, inspector] = [
      role(page, 'complementary', 'Palette'),
      role(page, 'complementary', 'Inspector'),
    ];
    const node = (name) => page.locator('.react-flow__node', { hasText: name });

    await click(role(palette, 'group', 'Filter'), 'Script');
    await fill(inspector, { Name: 'Is hot', Script: 'return msg.heat > 900;' });
    await click(inspector, 'Test');
    await fill(inspector, { 'Test data': '{"heat": 901}' });
    await click(inspector, 'Test');
    await sees(role(inspector, 'group', 'Result'), 'true');
    await click(inspector, 'Events', 'tab');
    await choose(inspector, 'Record', 'All, for 15 minutes');

    await fill(palette, { 'Search nodes': 'create alarm' });
    await role(palette, 'button', 'Create alarm').dragTo(page.locator('.canvas'), {
      targetPosition: { x: 400, y: 600 },
    });
    await fill(inspector, { 'Alarm type': 'Too hot', Severity: 'MAJOR' });
    await drag(node('Is hot').locator('.source'), node('Create alarm').locator('.target'));
    await sees(page.locator('.link-label'), 'True');
    await save(page, METADATA);
    await fromMenu(page, 'Rule chain actions', 'Make root');
    await submit(page, /^Make Overheating/, 'Make root');

    const alarms = await site.open(tenant, '/alarms');
    await sees(alarms, 'No open alarms');
    const client = await connect(device);
    // The engines hear of the new root a moment after it is saved.
    await soon(async () => {
      await client.publish(`${ME}/telemetry`, { heat: 950 });
      expect(await row(alarms, 'Too hot').count()).toBe(1);
    });
    await click(alarms, /^Too hot Kiln/);
    const drawer = role(alarms, 'dialog', 'Too hot');
    await click(drawer, 'Acknowledge');
    await sees(row(alarms, 'Too hot'), 'Acknowledged');
    await choose(drawer, 'Assignee', tenant.email);
    await fill(drawer, { Comment: 'The door was shut.' });
    await click(drawer, 'Add comment');
    await sees(drawer.locator('p'), 'The door was shut.');
    await click(drawer, 'Clear');
    await sees(alarms, 'No open alarms');
    expect(
      (await tenant.get('/api/v2/alarms?page=0&pageSize=9&statusList=ACK')).data,
    ).toMatchObject([
      {
        type: 'Too hot',
        severity: 'MAJOR',
        acknowledged: true,
        cleared: true,
        assignee: { email: tenant.email },
      },
    ]);

    await page.bringToFront();
    await node('Is hot').click();
    await click(inspector, 'Events', 'tab');
    await sees(row(inspector, '{"heat":950}'), 'Out: True');
  });

  test('a device is assigned with its history', async () => {
    const tenant = await site.newTenant();
    const user = await newCustomerUser(tenant);
    const { id: customerId } = await tenant.post('/api/customer', { title: 'Former' });
    const { id } = await tenant.newDevice({ name: 'Pump', customerId });
    const data = `/api/plugins/telemetry/DEVICE/${id}`;
    await tenant.post(`${data}/timeseries/ANY`, { ts: 1, values: { flow: 1 } });
    const page = await site.open(tenant, `/devices/${id}`);
    await fromMenu(page, 'Device actions', 'Assign to customer');
    await submit(page, 'Assign Pump', 'Save', async (dialog) => {
      await choose(dialog, 'Customer', user.customer.title);
      await dialog.getByRole('switch').click();
    });
    expect(await user.get(`${data}/keys/timeseries`)).toEqual(['flow']);
  });

  test('a dashboard is built and assigned, and its customer sees nothing else', async () => {
    const tenant = await site.newTenant();
    const user = await newCustomerUser(tenant);
    const pump = await tenant.newDevice({ name: 'Pump', customerId: user.customer.id });
    const secret = await tenant.newDevice({ name: 'Secret mixer' });
    const other = await tenant.post('/api/dashboard', { title: 'Secret plans' });
    for (const { entity } of [pump, secret])
      await tenant.post('/api/alarm', {
        type: `${entity.name} stuck`,
        severity: 'MINOR',
        originator: entity.id,
      });
    await send(secret, { flow: 777 });

    const page = await site.open(tenant, '/dashboards');
    await click(page, 'Add dashboard');
    await submit(page, 'Add dashboard', 'Add dashboard', { Name: 'Plant' });
    const add = async (kind, Title, values = {}, device = undefined) => {
      await fromMenu(page, 'Add widget', kind);
      await submit(page, `Add widget: ${kind}`, 'Add', async (dialog) => {
        if (device) await choose(dialog, 'Device', device);
        await fill(dialog, values);
        await fill(dialog, { Title });
      });
    };
    await add('Value card', 'Flow', { Key: 'flow', Unit: 'l/s' }, 'Pump');
    await add('Gauge', 'Load', { Key: 'flow' });
    await add('Switch', 'Valve', { Method: 'setValve' });
    await add('Line chart', 'Trend', { Keys: 'flow' });
    await add('Bar chart', 'Totals', { Keys: 'flow' });
    await add('Entity table', 'Fleet', { Keys: 'flow' });
    await add('Alarm table', 'Trouble');
    await add('Value card', 'Mixer', { Key: 'flow' }, 'Secret mixer');
    const place = (on, title) => role(on, 'region', title).boundingBox();
    await page.evaluate(() => scrollTo(0, 0));
    const { x, y } = await place(page, 'Valve');
    await drag(role(page, 'heading', 'Flow'), { x: x + 100, y: y + 10 });
    await save(page, '/api/dashboard');
    await sees(role(page, 'region', 'Mixer'), '777');
    await fromMenu(page, 'Dashboard actions', 'Assign to customers');
    await submit(page, 'Assign Plant', 'Save', (dialog) =>
      choose(dialog, 'Customer', user.customer.title),
    );

    const theirs = await site.open();
    await logIn(theirs, user.email, user.password);
    await click(theirs, 'Plant', 'link');
    const widget = (title) => role(theirs, 'region', title);
    await sees(widget('Flow'), 'no value yet');
    expect((await place(theirs, 'Flow')).x).toBeGreaterThan((await place(theirs, 'Load')).x);
    const client = await connect(pump);
    await client.subscribe(RPC);
    await client.publish(`${ME}/telemetry`, { flow: 42.5 });
    await sees(widget('Flow'), '42.5 l/s');
    await theirs.locator('[role=meter][aria-valuenow="42.5"]').waitFor();
    await role(widget('Trend'), 'img', 'Chart of flow, 1 point').waitFor();
    await role(widget('Totals'), 'img', 'Chart of flow, 1 point').waitFor();
    await sees(row(widget('Fleet'), 'Pump'), '42.5');
    await sees(widget('Trouble'), 'Pump stuck');
    await click(theirs, 'Valve', 'switch');
    expect(JSON.parse((await client.next()).text)).toEqual({ method: 'setValve', params: true });
    await sees(widget('Valve'), /^On$/);

    await sees(widget('Mixer'), 'You have no access');
    expect(await theirs.locator('body').innerText()).not.toMatch(/Secret|\b777\b(?!-)|Edit/);
    expect(await role(theirs, 'navigation', 'Main').getByRole('link').allInnerTexts()).toEqual([
      'Home',
      'Dashboards',
      'Alarms\n1',
      'Devices',
      'Assets',
      'Entity views',
    ]);
    for (const [path, text] of [
      ['/dashboards', 'Plant'],
      ['/devices', 'Pump'],
      ['/alarms', 'Pump stuck'],
      [`/dashboards/${other.id.id}`, 'You have no access'],
      [`/devices/${secret.id}`, 'You have no access'],
      ['/rule-chains', 'There is no such page'],
    ]) {
      await theirs.goto(path);
      await sees(theirs.locator('main'), text);
      expect(await theirs.locator('body').innerText()).not.toContain('Secret');
    }
  });

  dashboardJourneys(site);

  test('a dead letter shows its cause, and is replayed once the node is mended', async () => {
    const tenant = await site.newTenant();
    const jsScript = 'return {msg: {level: msg.tank.level}, metadata, msgType};';
    const device = await deviceWithChain(
      tenant,
      { Unpack: ['transform.TbTransformMsgNode', { jsScript }], Save: [SAVE_SERIES] },
      [['Unpack', 'Success', 'Save']],
    );
    await send(device, { level: 7 });

    const page = await site.open(tenant, '/dead-letters');
    await sees(row(role(page, 'table', 'Dead letters'), '{"level":7}'), /TypeError.*level/);
    await click(page, 'Unpack', 'link');
    await fill(page, { Script: 'return {msg, metadata, msgType};' });
    await save(page, METADATA);
    await soon(async () => {
      await send(device, { isMended: true });
      expect(await tenant.latest(device.id)).toEqual({ isMended: true });
    });

    await click(page, 'Dead letters', 'link');
    await fromMenu(row(page, '{"level":7}'), 'Actions', 'Replay');
    await sees(page, 'Replayed 1 message');
    await soon(async () => expect((await tenant.latest(device.id)).level).toBe(7));
    expect((await deadLetters(tenant)).map(({ message }) => message.data)).not.toContain(
      '{"level":7}',
    );
  });

  test('markup in a name, a key and a value stays text', async () => {
    const tag = '<img src=x onerror=alert(1)><b id=run>';
    const tenant = await site.newTenant();
    const device = await tenant.newDevice({ name: 'name STANDIN' });
    await send(device, { 'key STANDIN': 5, note: `value ${tag}` });
    await tenant.post('/api/alarm', {
      type: 'Odd',
      severity: 'MINOR',
      originator: device.entity.id,
    });

    const page = await site.open(tenant, '/devices');
    await click(page, 'Add device');
    await field(page, 'Name').fill(tag);
    await page.keyboard.press('Enter');
    await role(role(page, 'dialog'), 'alert').waitFor();

    // The server refuses a tag in a name or a key. The console must not depend on that, so here they get one on the way.
    const marked = (text) => text.replaceAll('STANDIN', tag);
    await page.route('/api/**', async (route) => {
      const url = new URL(route.request().url());
      url.search = String(
        new URLSearchParams(
          [...url.searchParams].map(([name, value]) => [name, value.replace(tag, 'STANDIN')]),
        ),
      );
      const response = await route.fetch({ url: url.href });
      await route.fulfill({ response, body: marked(await response.text()) });
    });
    await page.routeWebSocket(/\/api\/ws/, (socket) => {
      const server = socket.connectToServer();
      socket.onMessage((text) => server.send(text.replaceAll(tag, 'STANDIN')));
      server.onMessage((text) => socket.send(marked(text)));
    });
    const shows = async (...texts) => {
      for (const text of texts) await sees(page, `${text} ${tag}`);
      expect(await page.locator('#run, img[src=x]').count()).toBe(0);
    };
    for (const path of ['/devices', '/alarms', '/audit-log', `/devices/${device.id}`]) {
      await page.goto(path);
      await shows('name');
    }
    await shows('key', 'value');
    // The chart library writes its tooltip as HTML.
    const canvas = role(page, 'img', `Chart of key ${tag}, 1 point`).locator('canvas');
    await soon(async () => {
      const { x, y, width, height } = await canvas.boundingBox();
      await page.mouse.move(x + width - 40, y + height / 2);
      await page.mouse.move(x + width - 14, y + height / 2, { steps: 4 });
      expect((await page.locator('.chart-tooltip').allInnerTexts()).join()).toContain(`key ${tag}`);
    });
    await shows();
    await page.unrouteAll({ behavior: 'ignoreErrors' });
  });

  if (shape === 'cluster') signOnAcrossCores(site);
});
