import { newCustomerUser, newTenant } from '../harness/index.js';
import { ALL, send } from './calls.js';

const SETTINGS = '/api/user/settings';

let tenant, member;
beforeAll(async () => {
  tenant = await newTenant();
  member = await newCustomerUser(tenant);
});

const put = async (body) => (await send(tenant, 'PUT', SETTINGS, body)).status;
const assignment = ({ id }) => `/api/customer/${member.customer.id.id}/dashboard/${id.id}`;

async function sharedDashboard(title) {
  return tenant.post(assignment(await tenant.post('/api/dashboard', { title })));
}

test('settings are set and deleted by path, and changes at once all last', async () => {
  await tenant.post(SETTINGS, { table: 5, theme: 'dark' });
  await Promise.all(['a', 'b', 'constructor.name'].map((key) => put({ [`table.${key}`]: 1 })));
  await tenant.delete(`${SETTINGS}/theme,table.a,no.such`);
  const left = { table: { b: 1, constructor: { name: 1 } } };
  expect(await tenant.get(SETTINGS)).toEqual(left);
  expect((await tenant.get('/api/system/params')).userSettings).toMatchObject(left);
  expect(await tenant.get(`${SETTINGS}/quick_links`)).toEqual({});
  expect(await member.get(SETTINGS)).toEqual({});
});

test('settings cannot grow past their bounds', async () => {
  const large = 'x'.repeat(100_000);
  expect([await put({ first: large }), await put({ second: large })]).toEqual([200, 413]);
  expect(await put({ ['a.'.repeat(1000)]: 1 })).toBe(400);
  expect(await put({ '__proto__.isAdmin': true })).toBe(400);
});

test('a user has ten visited and ten starred dashboards, among those that it can still read', async () => {
  const boards = await Promise.all(Array.from({ length: 11 }, (_, n) => sharedDashboard(`D${n}`)));
  const mark = ({ id }, action) => member.get(`/api/user/dashboards/${id.id}/${action}`);
  await Promise.all(boards.flatMap((board) => [mark(board, 'visit'), mark(board, 'star')]));
  expect(Object.values(await member.get('/api/user/dashboards')).flat()).toHaveLength(20);

  await tenant.delete(assignment(boards[0]));
  await tenant.delete(`/api/dashboard/${boards[1].id.id}`);
  const { last, starred } = await mark(boards[2], 'unstar');
  const titlesOf = (list) => list.map(({ title }) => title).sort();
  expect(titlesOf(starred)).toEqual(titlesOf(boards.slice(3)));
  expect(titlesOf(last)).toEqual(titlesOf(boards.slice(2)));
  expect(titlesOf(last.filter((each) => !each.starred))).toEqual(['D2']);
});

test("the home dashboard is the first readable of the user's, the customer's and the tenant's", async () => {
  const [own, customers, tenants] = await Promise.all(['A', 'B', 'C'].map(sharedDashboard));
  const choosing = ({ id }) => ({ additionalInfo: { homeDashboardId: id.id } });
  await member.post('/api/user', { ...member.user, ...choosing(own) });
  await tenant.post('/api/customer', { ...member.customer, ...choosing(customers) });
  await tenant.post('/api/tenant/dashboard/home/info', { dashboardId: tenants.id });
  for (const board of [own, customers, tenants]) {
    const home = await member.get('/api/dashboard/home');
    expect(home).toMatchObject({ id: board.id, hideDashboardToolbar: true });
    await tenant.delete(assignment(board));
  }
  expect(await member.request('GET', '/api/dashboard/home')).toEqual({ status: 200, text: '' });
  const audit = await tenant.get(`/api/audit/logs/entity/TENANT/${tenant.tenantId}?${ALL}`);
  expect(JSON.stringify(audit)).toContain(tenants.id.id);
});
