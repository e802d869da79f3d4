import { newTenant, sysadmin } from '../harness/index.js';
import { anonymous, send } from './calls.js';
import { furnishedTenant, operationsOf, urlOf } from './operations.js';

let operations, guarded, victim, stranger;

beforeAll(async () => {
  operations = await operationsOf();
  guarded = operations.filter(({ access }) => access !== 'public');
  victim = await furnishedTenant();
  stranger = await newTenant();
}, 60_000);

/** Calls each operation with the victim's ids, with and without its lists of ids. */
async function attempts(client, chosen) {
  const results = [];
  for (const operation of chosen) {
    const urls = new Set(
      [victim.values, { ...victim.values, ...victim.idLists, deviceName: 'Device' }].map((values) =>
        urlOf(operation, values),
      ),
    );
    for (const url of urls) {
      for (const body of victim.bodiesFor(operation)) {
        const { status, text } = await send(client, operation.method, url, body);
        results.push({ name: operation.name, url, body, status, text });
      }
    }
  }
  expect(results.length).toBeGreaterThan(0);
  return results;
}

const mentions = (text, ids) => ids.some((id) => text.includes(id));
const otherThan = (status, results) => results.filter((result) => result.status !== status);
const namesAnId = ({ url, body }, ids) => body !== undefined || mentions(url.split('?')[0], ids);

test('every route has an access rule, and only those for logging in are public', () => {
  expect(operations.filter(({ access }) => !access?.length)).toEqual([]);
  expect(
    operations
      .filter(({ access }) => access === 'public')
      .map(({ name }) => name)
      .sort(),
  ).toEqual(['POST /api/auth/login', 'POST /api/auth/token', 'POST /api/noauth/activate']);
});

test('every other route refuses a caller without a token', async () => {
  expect(otherThan(401, await attempts(anonymous, guarded))).toEqual([]);
});

test('every route refuses an authority that it does not list', async () => {
  const closedTo = (authority) => guarded.filter(({ access }) => !access.includes(authority));
  expect(otherThan(403, await attempts(victim.tenant, closedTo('TENANT_ADMIN')))).toEqual([]);
  expect(otherThan(403, await attempts(sysadmin, closedTo('SYS_ADMIN')))).toEqual([]);
});

test("the system's administrator cannot reach a device's data", async () => {
  const telemetry = guarded.filter(({ path }) => path.startsWith('/api/plugins/telemetry/'));
  expect(otherThan(403, await attempts(sysadmin, telemetry))).toEqual([]);
});

test("no route gives or changes another tenant's entities", async () => {
  const ids = Object.values(victim.ids);
  const reads = guarded.filter(({ method }) => method === 'GET');
  const snapshot = async () =>
    (await attempts(victim.tenant, reads)).map(({ text }) =>
      text.replace(/"(ts|timestamp|ttlMs)":\d+/g, ''),
    );
  const before = await snapshot();

  const results = await attempts(stranger, guarded);
  expect(
    otherThan(
      403,
      results.filter((result) => namesAnId(result, ids)),
    ),
  ).toEqual([]);
  expect(results.filter(({ status, text }) => status >= 500 || mentions(text, ids))).toEqual([]);
  expect(await snapshot()).toEqual(before);
});

test('the same reads by id succeed for the owner, so that the refusals mean something', async () => {
  const own = guarded.filter(
    ({ method, access }) => method === 'GET' && access.includes('TENANT_ADMIN'),
  );
  const results = await attempts(victim.tenant, own);
  expect(
    otherThan(
      200,
      results.filter((result) => namesAnId(result, Object.values(victim.ids))),
    ),
  ).toEqual([]);
});
