import { KeyClient, newCustomerUser, newTenant, newUser } from '../harness/index.js';
import { send } from './calls.js';

const place = { x: 0, y: 0, w: 2, h: 2 };
let tenant, customer, pump, other, operator;

beforeAll(async () => {
  tenant = await newTenant();
  customer = await tenant.post('/api/customer', { title: 'Plant' });
  [pump, other] = await Promise.all(
    ['Pump', 'Other'].map((name) => tenant.post('/api/device', { name, customerId: customer.id })),
  );
  operator = await newUser(tenant, { customerId: customer.id, mayOperate: true });
  const entity = pump.id;
  const dashboard = await newDashboard([
    { type: 'switch', entity, target: 'shared', saveAs: 'running' },
    { type: 'button', entity, target: 'server', sends: '{"mode": "eco", "level": 1}' },
    {
      type: 'form',
      entity,
      keys: ['dose', { name: 'limit', type: 'server', input: { type: 'number', readOnly: true } }],
    },
    { type: 'value', entity, keys: [{ name: 'shown', type: 'shared' }] },
  ]);
  await tenant.post(`/api/customer/${customer.id.id}/dashboard/${dashboard.id.id}`);
  await newDashboard([{ type: 'slider', entity, target: 'shared', saveAs: 'speed' }]);
});

const newDashboard = (widgets) =>
  tenant.post('/api/dashboard', {
    title: 'Panel',
    configuration: {
      format: 'thornbill/1',
      widgets: widgets.map((each, id) => ({ id: `${id}`, place, ...each })),
    },
  });
const pathOf = ({ id }, scope) => `/api/plugins/telemetry/DEVICE/${id.id}/${scope}`;
const saves = async (user, device, scope, body) =>
  (await send(user, 'POST', pathOf(device, scope), body)).status;

test("an operator sets what its dashboards' controls set, and nothing beside it", async () => {
  expect(operator.user).toMatchObject({ readOnly: true, mayOperate: true });
  const expected = [
    [pump, 'SHARED_SCOPE', { running: true }, 200],
    [pump, 'SERVER_SCOPE', { mode: 'eco', level: 2 }, 200],
    [pump, 'timeseries/ANY', { dose: 3 }, 200],
    [pump, 'timeseries/ANY', { ts: 1, values: { dose: 3 } }, 403],
    [pump, 'timeseries/ANY/1', { dose: 3 }, 403],
    [pump, 'SHARED_SCOPE', { running: false, shown: 1 }, 403],
    [pump, 'SERVER_SCOPE', { running: true }, 403],
    [pump, 'SERVER_SCOPE', { limit: 1 }, 403],
    [pump, 'SHARED_SCOPE', { speed: 1 }, 403],
    [other, 'SHARED_SCOPE', { running: true }, 403],
  ];
  for (const [device, scope, body, status] of expected)
    expect([scope, body, await saves(operator, device, scope, body)]).toEqual([
      scope,
      body,
      status,
    ]);
  expect(await tenant.get(pathOf(pump, 'values/attributes/SHARED_SCOPE'))).toMatchObject([
    { key: 'running', value: true },
  ]);
  const removes = async (key) =>
    (await send(operator, 'DELETE', `${pathOf(pump, 'SERVER_SCOPE')}?keys=${key}`)).status;
  expect([await removes('mode'), await removes('limit')]).toEqual([200, 403]);
  expect(
    await saves(await newUser(tenant, { mayOperate: true }), pump, 'SHARED_SCOPE', { speed: 1 }),
  ).toBe(200);
});

test('a key has the lesser of its own rights and its user’s', async () => {
  const [admin, viewer] = await Promise.all([newUser(tenant), newUser(tenant, { readOnly: true })]);
  const outcomes = [];
  for (const [{ user }, rights] of [
    [admin, { mayOperate: true }],
    [operator, {}],
    [operator, { readOnly: true }],
    [viewer, { mayOperate: true }],
  ]) {
    const { value } = await tenant.post('/api/apiKey', {
      userId: user.id,
      description: 'Key',
      enabled: true,
      ...rights,
    });
    const key = new KeyClient(tenant.url, value);
    outcomes.push([
      await saves(key, pump, 'SHARED_SCOPE', { running: true }),
      await saves(key, pump, 'SHARED_SCOPE', { any: 1 }),
    ]);
  }
  expect(outcomes).toEqual([
    [200, 403],
    [200, 403],
    [403, 403],
    [403, 403],
  ]);
});

test('a client that knows nothing of operators leaves one as it is, and nobody changes its own role', async () => {
  const { user } = await newUser(tenant, { mayOperate: true });
  const known = { ...user, mayOperate: undefined, readOnly: undefined, version: undefined };
  expect(await tenant.post('/api/user', known)).toMatchObject({ mayOperate: true });
  expect(await tenant.post('/api/user', { ...known, readOnly: false })).toMatchObject({
    mayOperate: false,
    readOnly: false,
  });
  const member = await newCustomerUser(tenant);
  expect(
    (await send(member, 'POST', '/api/user', { ...member.user, mayOperate: true })).status,
  ).toBe(400);
});
