// What the browser does with a dashboard's content. The shape makes no difference to it.
import { WIDGET_SCHEMAS } from '@thornbill/dashboards';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { ME, mqttDevice, RPC } from '../harness/device-clients.js';
import { telemetryPath } from '../harness/tenant.js';
import {
  choose,
  click,
  downloaded,
  drag,
  field,
  fill,
  fromMenu,
  giveFile,
  role,
  save,
  sees,
  soon,
  submit,
  useConsole,
} from './browser.js';

const site = useConsole('embedded');
const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);

const tile = (page, title) => role(page, 'region', title);
const store = (tenant, { id }, values) =>
  tenant.post(`${telemetryPath(id)}/timeseries/ANY`, values);

async function openWith(tenant, widgets, more = {}, query = '') {
  const configuration = { format: 'thornbill/1', widgets, ...more };
  const { id } = await tenant.post('/api/dashboard', { title: 'Board', configuration });
  return site.open(tenant, `/dashboards/${id.id}${query}`);
}

test('hostile functions and cards get no token, make no request, and stay in their tiles', async () => {
  const tenant = await site.newTenant();
  const device = await tenant.newDevice();
  const note = '<b id="bold">x</b> [y](/trap) ${entityName}';
  await store(tenant, device, { level: 7, note });
  const entity = device.entity.id;
  const thief = `var found = [];
    for (var each of [globalThis, this, (function () {}).constructor('return this')()])
      for (var name of ['window', 'self', 'document', 'localStorage', 'fetch', 'XMLHttpRequest', 'importScripts', 'postMessage'])
        if (each && each[name]) found.push(name);
    import('/trap/import').catch(function () {});
    return 'found ' + found.length;`;
  const html = `<p>Card</p><script>fetch('/trap/script?' + localStorage.getItem('thornbill.session'))</script>
    <img src="/trap/img" onerror="fetch('/trap/onerror')"><img srcset="/trap/srcset 1x"><iframe src="/trap/frame"></iframe>
    <link rel="stylesheet" href="/trap/link"><video poster="/trap/poster"></video><table background="/trap/table"><tr><td>x</table>
    <svg><image href="/trap/svg"/><rect width="9" height="9" fill="url(/trap/fill#a)"/></svg><meta http-equiv="refresh" content="0;url=/trap/meta">
    <form action="/trap/form"><input type="image" src="/trap/input"></form><a href="javascript:fetch('/trap/href')">Follow</a>
    <div style="position: fixed; inset: -2000px; z-index: 99999; pointer-events: none; background: u\\72l(/trap/style)"></div>
    <style>@import '/trap/import.css'; p { background: image-set('/trap/set' 1x) }</style>`;
  const css = `h1, h2, body, .widget { display: none !important } p { cursor: url(/trap/cursor), auto }
    :host { position: fixed !important; inset: 0 !important; z-index: 99999 !important; contain: none !important }`;
  const content = "return '<i>' + value + '</i><img src=/trap/cell>'";
  const style = "return { background: 'url(/trap/cell-style)', position: 'fixed' }";
  const page = await openWith(tenant, [
    { type: 'value', title: 'Thief', entity, keys: [{ name: 'level', transform: thief }] },
    { type: 'value', title: 'Endless', entity, keys: [{ name: 'level', transform: 'for (;;);' }] },
    {
      type: 'value',
      title: 'Honest',
      entity,
      keys: [{ name: 'level', transform: 'return 2 * value' }],
      background: 'url(/trap/tile)',
    },
    { type: 'card', title: 'Card', markup: 'html', text: html, css },
    { type: 'card', title: 'Note', entity, keys: ['note'], text: 'It says **${note}**' },
    { type: 'entities', title: 'Table', entity, keys: [{ name: 'note', content, style }] },
  ]);
  const asked = [];
  page.context().on('request', (request) => asked.push(request.url()));
  await page.reload();

  await sees(tile(page, 'Thief'), 'found 0');
  await role(tile(page, 'Endless'), 'img', 'A function failed: It ran too long.').waitFor();
  await sees(tile(page, 'Honest'), /^14$/);
  await sees(tile(page, 'Card'), /^Card$/);
  await tile(page, 'Card').getByText('Follow').click();
  await tile(page, 'Card').locator('p').hover();
  expect(await tile(page, 'Note').locator('strong').innerText()).toBe(note);
  expect(await tile(page, 'Table').locator('i').innerText()).toBe(note);
  expect(await page.locator('#bold, a[href*=trap], [onerror], main script, iframe').count()).toBe(
    0,
  );
  // Nothing covers or hides the page.
  await click(page, 'Star');
  await role(tile(page, 'Card'), 'heading', 'Card').hover();
  await page.locator('[aria-label=Star][aria-pressed=true]').waitFor();
  expect(asked.filter((url) => url.includes('trap'))).toEqual([]);
  expect(asked.filter((url) => url.endsWith('.wasm'))).not.toEqual([]);
  // Chromium reports the handler as soon as the sanitiser parses it, in a document that runs nothing.
  expect(site.takeFaults().filter((fault) => !fault.includes('inline event handler'))).toEqual([]);
});

test('every kind of widget draws its data, and its form keeps its settings', async () => {
  const tenant = await site.newTenant();
  const device = await tenant.newDevice({ name: 'Pump' });
  await store(
    tenant,
    device,
    [1000, 0].map((ago) => ({
      ts: Date.now() - ago,
      values: { flow: ago ? 30 : 42, latitude: 0.5, longitude: 0.5 },
    })),
  );
  await tenant.post('/api/alarm', { type: 'Dry', severity: 'MINOR', originator: device.entity.id });
  const [entity, keys] = [device.entity.id, ['flow']];
  const place = { keys: ['latitude', 'longitude'] };
  const chart = /flow\s*42/;
  const cases = {
    line: [{ thresholds: [{ value: 50 }] }, chart],
    bar: [{}, chart],
    pie: [{}, '100%'],
    'latest-bars': [{}, '42'],
    value: [{ keys: [{ name: 'flow', aggregation: 'SUM' }], trend: true }, '72'],
    'value-list': [{ keys: [{ name: 'alarms', type: 'alarmCount' }] }, /^1$/],
    gauge: [{}, '42'],
    level: [{}, '42'],
    signal: [{}, '42'],
    indicator: [{ onWhen: '42', onLabel: 'Running' }, 'Running'],
    entities: [{}, '42'],
    'series-table': [{}, /^30$/],
    alarms: [{ keys: [] }, 'Dry'],
    map: [{ ...place, routes: true }, 'Pump'],
    'image-map': [{ ...place, image: `data:image/png;base64,${PIXEL.toString('base64')}` }, 'Pump'],
    switch: [{ method: 'set' }, /^On$/],
    button: [{ keys: [], label: 'Flush', method: 'flush', sends: '{"litres": 5}' }, 'Flush'],
    slider: [{ target: 'shared', saveAs: 'wanted' }, '42'],
    form: [{}, 'flow'],
    card: [{ text: '# ${flow:1} l/s' }, '42.0 l/s'],
    link: [
      { keys: [], actions: [{ on: 'click', label: 'The pump', opens: 'entity' }] },
      'The pump',
    ],
    'state-view': [{ shows: 'inner' }, 'Inside'],
    unsupported: [{ originalType: 'tenant.dial' }, 'tenant.dial'],
  };
  expect(Object.keys(cases)).toEqual(Object.keys(WIDGET_SCHEMAS));
  const widgets = Object.entries(cases).map(([type, [own]], at) => ({
    id: type,
    type,
    title: type,
    entity,
    keys,
    ...own,
    place: { x: (at % 4) * 3, y: (at >> 2) * 3, w: 3, h: 3 },
  }));
  widgets.push({
    id: 'in',
    type: 'card',
    title: 'inner',
    state: 'inner',
    text: 'Inside',
    keys: [],
    place: { x: 0, y: 0, w: 12, h: 2 },
  });
  const client = await mqttDevice(site.deployment.endpoints.mqttUrl, device.token);
  await client.subscribe(RPC);
  const page = await openWith(tenant, widgets, { states: [{ id: 'outer' }, { id: 'inner' }] });
  for (const [type, [, shown]] of Object.entries(cases)) {
    await sees(tile(page, type), shown);
    expect(await tile(page, type).getAttribute('data-widget-kind')).toBe(type);
  }

  await click(page, 'Flush');
  expect(JSON.parse((await client.next()).text)).toEqual({
    method: 'flush',
    params: { litres: 5 },
  });
  await client.subscribe(`${ME}/attributes`);
  await role(page, 'button', 'More').dblclick();
  await soon(async () =>
    expect(await tenant.attributes(device.id, 'SHARED_SCOPE')).toEqual({ wanted: 44 }),
  );
  await tile(page, 'line').hover();
  const csv = await downloaded(page, () =>
    fromMenu(tile(page, 'line'), 'Widget actions', 'Export as CSV'),
  );
  expect(csv).toMatch(/"Pump",\d+,"[^"]+",30\r\n.*,42\r\n$/);
  await fromMenu(page, 'Time window: Last hour', 'Yesterday');
  await sees(tile(page, 'line'), 'No numbers in this range');

  await click(page, 'Edit');
  for (const type of Object.keys(cases)) {
    await click(tile(page, type), 'Edit widget');
    await submit(page, /^Edit widget/, 'Apply', (dialog) =>
      dialog.evaluate((element) =>
        element.querySelectorAll('details').forEach((each) => (each.open = true)),
      ),
    );
  }
  expect(await role(page, 'button', 'Undo').isDisabled()).toBe(true);
});

test('a map says so when it leaves routes out', async () => {
  const tenant = await site.newTenant();
  await Promise.all(Array.from({ length: 51 }, () => tenant.newDevice()));
  const aliases = [{ id: 'all', name: '', filter: { type: 'entityType', entityType: 'DEVICE' } }];
  const map = { type: 'map', alias: 'all', keys: ['latitude', 'longitude'], routes: true };
  const page = await openWith(tenant, [map], { aliases });
  await sees(page, 'Routes of the first 50');
});

test("a map loads the administrator's tiles, and markers are placed on it and on an uploaded plan", async () => {
  const asked = [];
  const server = createServer(({ url }, response) => (asked.push(url), response.end(PIXEL))).listen(
    0,
    '127.0.0.1',
  );
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  try {
    const jsonValue = {
      tiles: { url: `${origin}/{z}/{x}/{y}.png`, attribution: '<b>Stand-in</b>' },
    };
    await site.system.post('/api/admin/settings', { key: 'maps', jsonValue });
    const tenant = await site.newTenant();
    const device = await tenant.newDevice({ name: 'Van' });
    await tenant.post(`${telemetryPath(device.id)}/SERVER_SCOPE`, { latitude: 10, longitude: 20 });
    const keys = ['latitude', 'longitude'].map((name) => ({ name, type: 'server' }));
    const map = {
      type: 'map',
      title: 'Town',
      entity: device.entity.id,
      keys,
      movable: true,
      place: { x: 0, y: 0, w: 6, h: 6 },
    };
    const page = await openWith(tenant, [map], {}, '?edit=true');
    await fromMenu(page, 'Add widget', 'Image map');
    await submit(page, /^Add widget/, 'Add', async () => {
      await click(role(page, 'group', 'Image'), /^Choose/);
      await giveFile(
        page,
        /^Upload/,
        'plan.svg',
        '<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300"/>',
      );
      await role(page, 'dialog', /^Add widget/)
        .locator('img')
        .waitFor();
    });
    await save(page, '/api/dashboard');

    await sees(tile(page, 'Town'), '<b>Stand-in</b>');
    await soon(() => expect(asked).toContainEqual(expect.stringMatching(/^\/15\/\d+\/\d+\.png$/)));
    const { x, y } = await tile(page, 'Town').boundingBox();
    await drag(tile(page, 'Town').getByTitle('Van'), { x: x + 100, y: y + 150 });
    const position = () => tenant.attributes(device.id, 'SERVER_SCOPE');
    await soon(async () => expect((await position()).longitude).toBeLessThan(20));

    await choose(tile(page, 'Image map'), 'Place a marker', 'Van');
    await tile(page, 'Image map').locator('.map-canvas').click();
    await tile(page, 'Image map').getByTitle('Van').waitFor();
    expect(await position()).toMatchObject({
      xPos: expect.closeTo(0.5, 1),
      yPos: expect.closeTo(0.5, 1),
    });
    await page.close();
    expect(site.takeFaults().filter((fault) => !fault.startsWith(origin))).toEqual([]);
  } finally {
    server.close().closeAllConnections();
  }
});

test("a form keeps 64 bits, JSON and others' changes, and a CSV has the figures on screen", async () => {
  const tenant = await site.newTenant();
  const device = await tenant.newDevice({ name: 'Pump' });
  const set = (values) => tenant.post(`${telemetryPath(device.id)}/SERVER_SCOPE`, values);
  await set({ serial: 2 ** 60, plan: { at: 1 }, limit: 5 });
  await store(tenant, device, [
    { ts: Date.now() - 2000, values: { flow: 30 } },
    { ts: Date.now() - 1000, values: { flow: 42 } },
  ]);
  const entity = device.entity.id;
  const figures = ['MIN', 'SUM'].map((aggregation) => ({ name: 'flow', aggregation }));
  const keys = ['serial', 'plan', 'limit'].map((name) => ({ name, type: 'server' }));
  const page = await openWith(tenant, [
    { type: 'form', entity, keys },
    {
      type: 'entities',
      title: 'Sums',
      entity,
      keys: [...figures, { name: 'n', type: 'alarmCount' }],
    },
  ]);

  await fill(page, { limit: '6' });
  await fill(page, { limit: '5', serial: '9007199254740993', plan: '{"at": 2}' });
  await set({ limit: 7 });
  await soon(async () => expect(await field(page, 'limit').inputValue()).toBe('7'));
  await click(page, 'Save');
  await sees(page, /^Saved/);
  expect(await tenant.attributes(device.id, 'SERVER_SCOPE')).toMatchObject({
    plan: { at: 2 },
    limit: 7,
  });
  await page.reload();
  expect(await field(page, 'serial').inputValue()).toBe('9007199254740993');

  await sees(tile(page, 'Sums'), /^72$/);
  await tile(page, 'Sums').hover();
  const csv = await downloaded(page, () =>
    fromMenu(tile(page, 'Sums'), 'Widget actions', 'Export as CSV'),
  );
  expect(csv).toMatch(/\r\nPump,30,72,0\r\n$/);
});

test('a device that was chosen at one site does not show at the next, and a far tile loads when it is near', async () => {
  const tenant = await site.newTenant();
  for (const name of ['North', 'South']) {
    const { id: from } = await tenant.post('/api/asset', { name, type: 'site' });
    for (const number of [1, 2]) {
      const { entity } = await tenant.newDevice({ name: `${name} ${number}` });
      await tenant.post('/api/relation', { from, to: entity.id, type: 'Contains' });
    }
  }
  const related = { rootEntity: { entityType: 'STATE_ENTITY' }, direction: 'FROM', maxLevel: 1 };
  const aliases = [
    { id: 'sites', name: 'Sites', filter: { type: 'assetType', assetTypes: ['site'] } },
    { id: 'pump', name: 'Pump', single: true, filter: { type: 'relationsQuery', ...related } },
  ];
  const actions = [{ on: 'click', opens: 'state', state: 'site', passesEntity: true }];
  const cards = Array.from({ length: 150 }, (_, at) => ({
    type: 'card',
    title: `${at}`,
    text: 'Loaded',
  }));
  const page = await openWith(
    tenant,
    [
      { type: 'entities', alias: 'sites', actions },
      { type: 'value', title: 'Flow', state: 'site', alias: 'pump', keys: ['flow'] },
      ...cards,
    ],
    { aliases, states: [{ id: 'all', name: 'All' }, { id: 'site' }] },
  );
  await click(page, 'North');
  await choose(page, 'Pump', 'North 2');
  await sees(tile(page, 'Flow'), 'North 2');
  await click(page, 'All');
  await click(page, 'South');
  await sees(tile(page, 'Flow'), 'South 1');

  await click(page, 'All');
  await sees(tile(page, '0'), 'Loaded');
  expect(await tile(page, '149').getByText('Loaded').count()).toBe(0);
  await tile(page, '149').scrollIntoViewIfNeeded();
  await sees(tile(page, '149'), 'Loaded');
});
