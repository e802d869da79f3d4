// Dashboards, from a ThingsBoard export and from the editor. They run in each shape.
import { ME, mqttDevice, RPC } from '../harness/device-clients.js';
import { upload } from '../harness/rule-chains.js';
import { telemetryPath } from '../harness/tenant.js';
import { newCustomerUser } from '../harness/users.js';
import {
  choose,
  click,
  downloaded,
  field,
  fill,
  fromMenu,
  giveFile,
  role,
  row,
  save,
  sees,
  soon,
  submit,
} from './browser.js';

const FOREIGN_ID = '0a0a0a0a-1111-2222-3333-444444444444';
const key = (name, type = 'timeseries', more = {}) => ({ name, type, label: name, ...more });
const on = (entityAliasId, ...dataKeys) => ({ type: 'entity', entityAliasId, dataKeys });
const widget = (typeFullFqn, title, config) => ({
  typeFullFqn,
  config: { title, showTitle: true, ...config },
});
const layout = (...ids) => ({
  main: {
    gridSettings: { columns: 24 },
    widgets: Object.fromEntries(
      ids.map((id, at) => [id, { col: (at % 2) * 12, row: (at >> 1) * 5, sizeX: 12, sizeY: 5 }]),
    ),
  },
});
const drillDown = {
  name: 'Open',
  type: 'openDashboardState',
  targetDashboardStateId: 'one',
  setEntityId: true,
};

/** A fleet of freezers, as ThingsBoard would export it. */
const FREEZERS = {
  title: 'Freezers',
  configuration: {
    entityAliases: {
      all: {
        id: 'all',
        alias: 'Freezers',
        filter: { type: 'deviceType', deviceTypes: ['freezer'], resolveMultiple: true },
      },
      one: { id: 'one', alias: 'Opened', filter: { type: 'stateEntity' } },
      hub: {
        id: 'hub',
        alias: 'The hub',
        filter: { type: 'singleEntity', singleEntity: { entityType: 'DEVICE', id: FOREIGN_ID } },
      },
    },
    timewindow: { realtime: { timewindowMs: 3_600_000 }, aggregation: { type: 'NONE' } },
    states: {
      default: {
        name: 'All',
        root: true,
        layouts: layout('list', 'map', 'alarms', 'hub', 'custom'),
      },
      one: { name: '${entityName}', layouts: layout('chart', 'limits') },
    },
    widgets: {
      list: widget('system.cards.entities_table', 'List', {
        datasources: [
          on(
            'all',
            key('cold', 'timeseries', {
              units: '°F',
              decimals: 1,
              usePostProcessing: true,
              postFuncBody: 'return value * 1.8 + 32;',
            }),
          ),
        ],
        actions: {
          rowClick: [drillDown],
          headerButton: [{ name: 'Add', type: 'custom', customFunction: 'add()' }],
        },
      }),
      map: widget('system.maps_v2.openstreetmap', 'Sites', {
        datasources: [on('all', key('latitude', 'attribute'), key('longitude', 'attribute'))],
        settings: {
          showTooltip: true,
          tooltipPattern: '${entityName} <link-act name="Open">Details</link-act>',
        },
        actions: { tooltipAction: [drillDown] },
      }),
      alarms: widget('system.alarm_widgets.alarms_table', 'Trouble', {
        alarmSource: on(
          'all',
          key('originator', 'alarm'),
          key('type', 'alarm'),
          key('status', 'alarm'),
        ),
      }),
      hub: widget('system.control_widgets.switch_control', 'Hub', {
        targetDeviceAliasIds: ['hub'],
        settings: {
          retrieveValueMethod: 'rpc',
          getValueMethod: 'getFan',
          setValueMethod: 'setFan',
          requestTimeout: 20_000,
          parseValueFunction: 'return data.fan === 1;',
          convertValueFunction: 'return {fan: value ? 1 : 0};',
        },
      }),
      custom: widget('tenant.frost', 'Frost', { datasources: [on('all', key('cold'))] }),
      chart: widget('system.time_series_chart', 'Trend', { datasources: [on('one', key('cold'))] }),
      limits: widget('system.input_widgets.update_multiple_attributes', 'Limits', {
        datasources: [
          on(
            'one',
            key('limit', 'attribute', {
              settings: { dataKeyType: 'server', dataKeyValueType: 'double' },
            }),
          ),
        ],
      }),
    },
  },
};

export function dashboardJourneys(site) {
  const send = (device, values) => upload(site.deployment.endpoints.httpUrl, device, values);
  const tile = (page, title) => role(page, 'region', title);

  async function freezers(tenant, ...fields) {
    const made = [];
    for (const [at, more] of fields.entries()) {
      const device = await tenant.newDevice({ type: 'freezer', ...more });
      await tenant.post(`${telemetryPath(device.id)}/SERVER_SCOPE`, {
        latitude: 52 + at,
        longitude: 13,
        limit: -15,
        pin: 'Secret',
      });
      await send(device, { cold: -20 - at });
      made.push(device);
    }
    return made;
  }

  test("ThingsBoard's dashboard is imported, drills down, edits a limit, and keeps its document", async () => {
    const tenant = await site.newTenant();
    const [north, south] = await freezers(tenant, { name: 'North' }, { name: 'South' });
    const hub = await tenant.newDevice({ name: 'Gateway' });
    const client = await mqttDevice(site.deployment.endpoints.mqttUrl, hub.token);
    await client.subscribe(RPC);

    const page = await site.open(tenant, '/dashboards');
    await giveFile(page, 'Import', 'freezers.json', JSON.stringify(FREEZERS));
    await submit(page, 'Import Freezers', 'Import', async (dialog) => {
      await sees(role(dialog, 'list', 'Not carried over'), /frost/);
      await choose(dialog, 'The hub', 'Gateway');
    });
    const asked = await client.next();
    expect(JSON.parse(asked.text).method).toBe('getFan');
    await client.publish(`${ME}/rpc/response/${asked.topic.split('/').at(-1)}`, { fan: 1 });
    await sees(tile(page, 'Hub'), /^On$/);
    await click(page, 'Hub', 'switch');
    expect(JSON.parse((await client.next()).text)).toEqual({
      method: 'setFan',
      params: { fan: 0 },
    });

    await sees(row(tile(page, 'List'), 'North'), '-4.0 °F');
    await send(north, { cold: -10 });
    await sees(row(tile(page, 'List'), 'North'), '14.0 °F');
    expect(await tile(page, 'Frost').getAttribute('data-widget-kind')).toBe('unsupported');
    await sees(row(tile(page, 'Frost'), 'South'), '-21');
    const alarm = await tenant.post('/api/alarm', {
      type: 'Thawing',
      severity: 'MAJOR',
      originator: south.entity.id,
    });
    await fromMenu(row(tile(page, 'Trouble'), 'Thawing'), 'Actions', 'Acknowledge');
    await sees(tile(page, 'Trouble'), 'Acknowledged');
    expect((await tenant.get(`/api/alarm/${alarm.id.id}`)).acknowledged).toBe(true);

    await tile(page, 'Sites').getByTitle('South').click();
    await click(page, 'Details');
    await sees(role(page, 'navigation', 'States'), 'South');
    await page.goBack();
    await click(tile(page, 'List'), 'North');
    await page.reload();
    await role(page, 'img', 'Chart of cold, 2 points').waitFor();
    await fill(page, { limit: '-12.5' });
    await click(page, 'Save');
    await sees(page, /^Saved/);
    expect(await tenant.attributes(north.id, 'SERVER_SCOPE')).toMatchObject({ limit: -12.5 });

    const stored = async () =>
      (await tenant.get(`/api/dashboard/${new URL(page.url()).pathname.split('/').at(-1)}`))
        .configuration;
    const original = JSON.parse(JSON.stringify(FREEZERS.configuration).replace(FOREIGN_ID, hub.id));
    expect(await stored()).toEqual(original);
    await click(page, 'Edit');
    await click(tile(page, 'Limits'), 'Remove widget');
    await save(page, '/api/dashboard');
    expect(await stored()).toMatchObject({ format: 'thornbill/1', original });
    await click(page, 'All');
    await sees(row(tile(page, 'List'), 'North'), '14.0 °F');
  });

  test('one dashboard, built without JSON, shows each customer its own fleet and a visitor the public one', async () => {
    const tenant = await site.newTenant();
    const user = await newCustomerUser(tenant);
    const [own, , shop] = await freezers(
      tenant,
      { name: 'Theirs', customerId: user.customer.id },
      { name: '=Idle' },
      { name: 'Shop' },
    );
    const { id } = await tenant.post('/api/dashboard', { title: 'Fleet' });
    const page = await site.open(tenant, `/dashboards/${id.id}?edit=true`);

    await click(page, 'Aliases');
    await submit(page, 'Aliases', 'Apply', async (dialog) => {
      await click(dialog, 'Add alias');
      await fill(dialog, { Profiles: 'freezer', Name: 'All' });
      await click(dialog, 'Add alias');
      const second = dialog.locator('.list-item').last();
      await fill(second, { Name: 'Opened' });
      await choose(second, 'Finds', 'One entity');
    });
    await click(page, 'States');
    await submit(page, 'States', 'Apply', async (dialog) => {
      await click(dialog, 'Add state');
      await fill(dialog.locator('.list-item').last(), { Name: '${entityName}' });
    });
    const add = async (kind, alias, values, more = undefined) => {
      await fromMenu(page, 'Add widget', kind);
      await submit(page, `Add widget: ${kind}`, 'Add', async (dialog) => {
        await choose(dialog, 'Shows', `Alias: ${alias}`);
        await fill(dialog, values);
        await more?.(dialog);
      });
    };
    await add('Entity table', 'All', { Keys: 'cold', Title: 'List' }, async (dialog) => {
      await dialog.getByText('Actions', { exact: true }).click();
      await click(dialog, 'Add action');
    });
    await click(tile(page, 'List'), 'Duplicate widget');
    await tile(page, 'List').nth(1).waitFor();
    await click(page, 'Undo');
    await tile(page, 'List').nth(1).waitFor({ state: 'detached' });
    await choose(page, 'Shown state', '${entityName}');
    await add('Attribute form', 'Opened', { Keys: 'limit', Title: 'Limits' });
    await save(page, '/api/dashboard');

    await tile(page, 'List').hover();
    const csv = await downloaded(page, () =>
      fromMenu(tile(page, 'List'), 'Widget actions', 'Export as CSV'),
    );
    expect(csv.trim().split('\r\n').sort()).toEqual([
      '"\'=Idle",-21',
      'Entity,cold',
      'Shop,-22',
      'Theirs,-20',
    ]);

    await tenant.post(`/api/customer/${user.customer.id.id}/dashboard/${id.id}`);
    await tenant.post('/api/tenant/dashboard/home/info', {
      dashboardId: id,
      hideDashboardToolbar: false,
    });
    const theirs = await site.open(user, '/', { viewport: { width: 390, height: 800 } });
    await sees(tile(theirs, 'List'), 'Theirs');
    expect(await tile(theirs, 'List').getByRole('row').count()).toBe(2);
    await click(theirs, 'Star');
    await soon(async () =>
      expect((await user.get('/api/user/dashboards')).starred).toMatchObject([{ title: 'Fleet' }]),
    );

    await tenant.post(`/api/customer/public/device/${shop.id}`);
    await fromMenu(page, 'Dashboard actions', 'Public link');
    await click(page, 'Make it public');
    await sees(page, 'Not public, and so hidden from visitors: =Idle.');
    const link = await role(page, 'group', 'Link').innerText();
    // In the browser of a user who is logged in.
    const visit = await theirs.context().newPage();
    await visit.goto(link);
    await click(tile(visit, 'List'), 'Shop');
    await soon(async () => expect(await field(visit, 'limit').inputValue()).toBe('-15'));
    expect(await field(visit, 'limit').isDisabled()).toBe(true);
    expect(await visit.locator('body').innerText()).not.toMatch(/Theirs|Idle|Secret|Devices/);
    await theirs.reload();
    await sees(tile(theirs, 'List'), 'Theirs');
    // Sooner than the page's next refresh, which takes a minute.
    await tenant.delete(`/api/customer/device/${own.id}`);
    await sees(tile(theirs, 'List'), 'Nothing matches');

    await click(page, 'Make it private');
    await role(page, 'button', 'Make it public').waitFor();
    await visit.reload();
    await sees(visit, 'You have no access');
  });
}
