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
  useConsole,
} from './browser.js';

const site = useConsole('embedded');
const FIELD = '/api/calculatedField';

const telemetryPath = ({ entityType, id }) => `/api/plugins/telemetry/${entityType}/${id}`;
const send = (tenant, { id }, values) => tenant.post(`${telemetryPath(id)}/timeseries/ANY`, values);
const series = async (tenant, { id }, key) =>
  (
    await tenant.get(
      `${telemetryPath(id)}/values/timeseries?keys=${key}&startTs=0&endTs=${Date.now()}`,
    )
  )[key]?.map(({ value }) => Number(value));
const alarmsOf = async (tenant, { id }) =>
  (await tenant.get(`/api/v2/alarm/DEVICE/${id.id}?pageSize=9&page=0`)).data;

test('a script is tested, saved, debugged, backfilled, exported and imported', async () => {
  const tenant = await site.newTenant();
  const device = await tenant.post('/api/device', { name: 'Oven' });
  const asset = await tenant.post('/api/asset', { name: 'Hall' });
  await send(
    tenant,
    device,
    [2, 1].map((hours) => ({
      ts: Date.now() - hours * 3_600_000,
      values: { celsius: 10 * hours },
    })),
  );
  const page = await site.open(tenant, `/devices/${device.id.id}/calculated-fields`);
  await click(page, 'Add calculated field');
  await fill(page, { Name: 'Doubled', Key: 'celsius' });
  await fill(page, { Expression: '2celsius ^ 2' });
  await click(page, 'Test');
  await sees(role(page, 'group', 'Result'), '200');
  await fill(page, { 'Test celsius': 'warm' });
  await page.keyboard.press('Enter');
  await sees(page, "Argument 'celsius' is not a number");
  await choose(page, 'Type', 'Script');
  await fill(page, { Script: 'return {doubled: celsius * 2};' });
  await click(page, 'Test');
  await sees(role(page, 'group', 'Result'), '"doubled": 20');
  await fill(page, { 'Test celsius': '1.5' });
  await page.keyboard.press('Enter');
  await sees(role(page, 'group', 'Result'), '"doubled": 3.0');

  await fill(page, { 'Argument name': 'ctx' });
  await click(page, 'Save');
  await sees(page.locator('.mantine-InputWrapper-error'), "'ctx' is reserved");
  await fill(page, { 'Argument name': 'celsius' });
  await save(page, FIELD);

  await click(page, 'Backfill', 'link');
  await click(page, 'Start backfill');
  await submit(page, 'Start backfill', 'Start');
  await sees(page, 'Completed');
  expect(await series(tenant, device, 'doubled')).toContain(40);

  await click(page, 'Events', 'link');
  await choose(page, 'Record', 'All, for 15 minutes');
  await sees(page, /^Until/);
  await send(tenant, device, { celsius: 7 });
  await sees(role(page, 'table', 'Events'), '"doubled":14');

  await click(page, 'Settings', 'link');
  await fill(page, { Script: 'return {' });
  const stored = await tenant.get(`${FIELD}/${page.url().split('/').at(-1)}`);
  await tenant.post(FIELD, { ...stored, name: 'Theirs' });
  const file = await downloaded(page, () => fromMenu(page, 'Actions', 'Export'));
  await click(page, 'Save');
  await click(page, 'Save my changes');
  await sees(page, 'does not compile');
  await role(page, 'heading', 'Theirs').waitFor();

  await page.goto(`/assets/${asset.id.id}/calculated-fields`);
  await giveFile(page, 'Import', 'doubled.json', file);
  await save(page, FIELD);
  await send(tenant, asset, { celsius: 4 });
  await soon(async () => expect(await series(tenant, asset, 'doubled')).toEqual([8]));
});

test('a threshold alarm clears by its opposite, and an older rule converts or says why not', async () => {
  const tenant = await site.newTenant();
  const device = await tenant.post('/api/device', { name: 'Oven' });
  const profile = await tenant.get(`/api/deviceProfile/${device.deviceProfileId.id}`);
  await tenant.post(`${telemetryPath(device.id)}/attributes/SHARED_SCOPE`, { limit: 5 });
  const older = (alarmType, inherit) => {
    const value = {
      defaultValue: 100,
      dynamicValue: { sourceType: 'CURRENT_DEVICE', sourceAttribute: 'limit', inherit },
    };
    const condition = [
      {
        key: { type: 'TIME_SERIES', key: 'smoke' },
        predicate: { type: 'NUMERIC', operation: 'GREATER', value },
      },
    ];
    return { id: alarmType, alarmType, createRules: { MAJOR: { condition: { condition } } } };
  };
  const alarms = [older('Smoke', false), older('Fumes', true)];
  await tenant.post('/api/deviceProfile', {
    ...profile,
    profileData: { ...profile.profileData, alarms },
  });

  const page = await site.open(tenant, `/device-profiles/${profile.id.id}/alarm-rules`);
  await sees(page, 'It asks the owner');
  await click(page, 'Convert');
  await submit(page, 'Convert Smoke?', 'Convert');
  await row(page, 'Smoke').waitFor();
  const { profileData } = await tenant.get(`/api/deviceProfile/${profile.id.id}`);
  expect(profileData.alarms.map(({ alarmType }) => alarmType)).toEqual(['Fumes']);

  await click(page, 'Add alarm rule');
  await fill(page, { 'Alarm type': 'Smoke', Key: 'air temp', Value: '30' });
  await click(page, 'Clear rule');
  await click(page, 'Save');
  await sees(page.locator('.mantine-InputWrapper-error'), 'already exists');
  await field(page, 'Alarm type').fill('Hot');
  await save(page, FIELD);

  await send(tenant, device, { 'air temp': 31, smoke: 6 });
  await send(tenant, device, { 'air temp': 30 });
  await soon(async () =>
    expect((await alarmsOf(tenant, device)).map(({ type, cleared }) => [type, cleared])).toEqual(
      expect.arrayContaining([
        ['Hot', true],
        ['Smoke', false],
      ]),
    ),
  );
  await page.goto(`/devices/${device.id.id}/alarm-rules`);
  await sees(row(page, 'Hot'), 'Device profile');
});
