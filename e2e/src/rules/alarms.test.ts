import { eventually, newTenant, platform, telemetryPath, unique } from '../harness/index.js';
import { deviceWithChain, SAVE_SERIES, upload } from '../harness/rule-chains.js';

let tenant;
beforeAll(async () => {
  tenant = await newTenant();
});

const send = (device, body, kind?) => upload(platform.httpUrl, device, body, kind);
const alarmsOf = async ({ id }) =>
  (await tenant.get(`/api/alarm/DEVICE/${id}?pageSize=10&page=0`)).data;
const whenAlarms = (device, alarms) =>
  eventually(async () => expect(await alarmsOf(device)).toMatchObject(alarms));
const whenLatest = (device, values) =>
  eventually(async () => expect(await tenant.latest(device.id)).toMatchObject(values));
const tbel = (tbelScript) => ({ scriptLang: 'TBEL', tbelScript });
const note = (key) => [
  'transform.TbTransformMsgNode',
  tbel(`return {msg: {${key}: msg.status}, metadata: {}, msgType: 'POST_TELEMETRY_REQUEST'};`),
];

async function deviceWith(profileData, fields = {}) {
  const profile = await tenant.post('/api/deviceProfile', {
    name: unique('profile'),
    type: 'DEFAULT',
    transportType: 'DEFAULT',
    profileData: { transportConfiguration: { type: 'DEFAULT' }, ...profileData },
  });
  return tenant.newDevice({ deviceProfileId: profile.id, ...fields });
}

const rule = (operation, defaultValue, { spec = null, dynamicValue = null, ...rest } = {}) => ({
  condition: {
    spec,
    condition: [
      {
        key: { type: 'TIME_SERIES', key: 't' },
        valueType: 'NUMERIC',
        predicate: { type: 'NUMERIC', operation, value: { defaultValue, dynamicValue } },
      },
    ],
  },
  ...rest,
});
const ruled = (createRules, clearRule = null) =>
  deviceWith({ alarms: [{ id: 'a', alarmType: 'Hot', createRules, clearRule }] });

test('messages a moment apart make one alarm, which the status filter sees and another message clears', async () => {
  const device = await deviceWithChain(
    tenant,
    {
      uploads: ['filter.TbMsgTypeFilterNode', { messageTypes: ['POST_TELEMETRY_REQUEST'] }],
      hot: ['filter.TbJsFilterNode', tbel('return msg.t > 5;')],
      create: [
        'action.TbCreateAlarmNode',
        {
          alarmType: 'Hot',
          severity: '$[level]',
          dynamicSeverity: true,
          scriptLang: 'TBEL',
          alarmDetailsBuildTbel: 'return {t: msg.t};',
        },
      ],
      clear: ['action.TbClearAlarmNode', { alarmType: 'Hot', scriptLang: 'TBEL' }],
      status: ['filter.TbCheckAlarmStatusNode', { alarmStatusList: ['CLEARED_UNACK'] }],
      created: note('created'),
      updated: note('updated'),
      cleared: note('cleared'),
      save: [SAVE_SERIES],
    },
    [
      ['uploads', 'True', 'hot'],
      ['hot', 'True', 'create'],
      ['hot', 'False', 'clear'],
      ['create', 'Created', 'status'],
      ['status', 'False', 'created'],
      ['create', 'Updated', 'updated'],
      ['clear', 'Cleared', 'status'],
      ['status', 'True', 'cleared'],
      ['clear', 'False', 'save'],
      ...['created', 'updated', 'cleared'].map((from) => [from, 'Success', 'save']),
    ],
  );
  await eventually(async () => {
    await send(device, { t: 0 });
    expect(await tenant.latest(device.id)).toEqual({ t: 0 });
  });
  await Promise.all([1, 2, 3].map(() => send(device, { t: 9, level: 'MAJOR' })));
  await whenLatest(device, { created: 'ACTIVE_UNACK', updated: 'ACTIVE_UNACK' });
  await whenAlarms(device, [{ severity: 'MAJOR', details: { t: 9 } }]);
  await send(device, { t: 1 });
  await whenLatest(device, { cleared: 'CLEARED_UNACK' });
});

test('a profile raises, escalates, never lowers, and clears', async () => {
  const device = await ruled(
    { CRITICAL: rule('GREATER', 50, { alarmDetails: 'at ${t}' }), MINOR: rule('GREATER', 20) },
    rule('LESS', 10),
  );
  await send(device, { t: '21' });
  await whenAlarms(device, [{ severity: 'MINOR' }]);
  for (const t of [51, 22]) await send(device, { t });
  await whenLatest(device, { t: 22 });
  await whenAlarms(device, [{ severity: 'CRITICAL', cleared: false, details: { data: 'at 51' } }]);
  await send(device, { t: 5 });
  await whenAlarms(device, [{ cleared: true }]);
});

test('a repeating rule counts afresh after a false reading', async () => {
  const device = await ruled({
    MAJOR: rule('GREATER', 5, { spec: { type: 'REPEATING', predicate: { defaultValue: 3 } } }),
  });
  await send(
    device,
    [9, 9, 1, 9, 8].map((t, index) => ({ ts: index + 1, values: { t } })),
  );
  await whenLatest(device, { t: 8 });
  expect(await alarmsOf(device)).toEqual([]);
  await send(device, { ts: 6, values: { t: 9 } });
  await whenAlarms(device, [{ startTs: 6 }]);
});

test('a duration fires for a device that has gone silent', async () => {
  const device = await ruled({
    MAJOR: rule('GREATER', 5, {
      spec: { type: 'DURATION', unit: 'SECONDS', predicate: { defaultValue: 1 } },
    }),
  });
  const before = Date.now();
  await send(device, { t: 9 });
  await whenAlarms(device, [{ severity: 'MAJOR' }]);
  expect((await alarmsOf(device))[0].startTs).toBeGreaterThan(before + 1000);
});

test('a threshold is inherited from the customer, and a schedule is judged in its time zone', async () => {
  const customer = await tenant.post('/api/customer', { title: 'Acme' });
  await tenant.post(`${telemetryPath(customer.id.id).replace('DEVICE', 'CUSTOMER')}/SERVER_SCOPE`, {
    limit: 5,
  });
  const dynamicValue = { sourceType: 'CURRENT_DEVICE', sourceAttribute: 'limit', inherit: true };
  const schedule = {
    type: 'SPECIFIC_TIME',
    timezone: 'Asia/Tokyo',
    daysOfWeek: [1],
    startsOn: 9 * 3_600_000,
    endsOn: 0,
  };
  const device = await deviceWith(
    {
      alarms: [
        {
          alarmType: 'Hot',
          createRules: { MAJOR: rule('GREATER', 100, { dynamicValue, schedule }) },
        },
      ],
    },
    { customerId: customer.id },
  );
  const monday = Date.UTC(2024, 0, 1);
  await send(
    device,
    [monday - 1, monday].map((ts) => ({ ts, values: { t: 9 } })),
  );
  await whenAlarms(device, [{ startTs: monday }]);
});

test('a rule that cannot be read is refused', async () => {
  await expect(ruled({ MAJOR: rule('ABOUT', 5) })).rejects.toThrow(/operation/);
});

test('a thing model converts what it can, and says what it removed', async () => {
  const telemetry = [
    { key: 'n', type: 'INTEGER' },
    { key: 'on', type: 'BOOLEAN' },
    { key: 't', type: 'DOUBLE', max: 50 },
    { key: 'mode', type: 'STRING', allowedValues: ['eco'] },
    { key: 'whole', type: 'INTEGER' },
  ];
  const device = await deviceWith({ thingModel: { telemetry } });
  await send(device, { n: '7', on: 1, t: 51, mode: 'max', whole: 1.5, other: 1 });
  await eventually(async () => expect(await tenant.latest(device.id)).toEqual({ n: 7, on: true }));
  await eventually(async () => {
    const { data } = await tenant.get(
      `/api/events/DEVICE/${device.id}/ERROR?tenantId=${tenant.tenantId}&pageSize=5&page=0`,
    );
    expect(data[0].body.error).toBe(
      'Removed: t=51 is above 50; mode="max" is not an allowed value; whole=1.5 is no INTEGER; other=1 is not in the model',
    );
  });
});
