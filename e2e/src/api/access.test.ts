// Generated from the router's own document, so that no route can be left out.
import { inParallel } from '@thornbill/bench/client';
import { FEATURES } from '@thornbill/rules';
import { KeyClient, newCustomerUser, newUser, RestClient, sysadmin } from '../harness/index.js';
import { byPassword, enrol, TWO_FACTORS } from '../harness/second-factors.js';
import { anonymous, send } from './calls.js';
import { allOperations, furnishedTenant, urlOf } from './operations.js';
import { failedWrites } from './rightful-writes.js';

const SLOW_MS = 120_000;
/** Of the victim's ids, those that only its own customer may use. */
// prettier-ignore
const CUSTOMERS_OWN = [
  'customerId', 'deviceId', 'assetId', 'entityViewId', 'alarmId', 'commentId', 'dashboardId', 'userId', 'apiKeyId', 'rpcId', 'deliveryId',
];

let operations, guarded, victim, stranger, before;

beforeAll(async () => {
  operations = await allOperations();
  // Reads come first, so that an id in an answer cannot stem from the caller's own attempts.
  guarded = operations
    .filter(({ access }) => access !== 'public')
    .sort((a, b) => b.isForReaders - a.isForReaders);
  [victim, stranger] = await Promise.all([furnishedTenant(), furnishedTenant()]);
  victim.member = await newUser(victim.tenant, { customerId: { id: victim.ids.customerId } });
  victim.neighbour = await newCustomerUser(victim.tenant);
  victim.reader = await newUser(victim.tenant, { readOnly: true });
  const userId = (await victim.tenant.get('/api/auth/user')).id;
  const key = { userId, description: 'Reader', enabled: true, readOnly: true };
  victim.readersKey = new KeyClient(
    victim.tenant.url,
    (await victim.tenant.post('/api/apiKey', key)).value,
  );
  victim.operator = await newUser(victim.tenant, { mayOperate: true });
  const operating = await victim.tenant.post('/api/apiKey', { ...key, mayOperate: true });
  victim.operatorsKey = new RestClient(victim.tenant.url, operating.value);
  await sysadmin.post('/api/2fa/settings', TWO_FACTORS);
  before = await snapshot();
}, SLOW_MS);

/** Each operation with the tenant's ids, with and without its lists of ids. */
function callsOf(chosen, { values, idLists, bodiesFor } = victim) {
  return chosen.flatMap((operation) => {
    const variants = [values, { ...values, ...idLists, deviceName: 'Device' }];
    return [...new Set(variants.map((each) => urlOf(operation, each)))].flatMap((url) =>
      bodiesFor(operation).map((body) => ({ operation, url, body })),
    );
  });
}

async function attempts(client, calls) {
  expect(calls.length).toBeGreaterThan(0);
  const attempt = async ({ operation, url, body }) => {
    const { status, text } = await send(client, operation.method, url, body);
    return { name: operation.name, reads: operation.isForReaders, url, body, status, text };
  };
  // Only what may change something needs to go in order.
  const isGet = ({ operation }) => operation.method === 'GET';
  const results = await inParallel(calls.filter(isGet), 8, attempt);
  for (const call of calls.filter((each) => !isGet(each))) results.push(await attempt(call));
  return results;
}

/** All that the victim can read, but for what changes by itself. */
async function snapshot() {
  const changing =
    /audit|sessions|notifications|deliveries|serverTime|usage|events|deadLetters|queueStats|\/token$|\/values\/attributes|\/keys\/attributes/;
  const reads = openTo('TENANT_ADMIN').filter(
    ({ method, path }) => method === 'GET' && !changing.test(path),
  );
  return (await attempts(victim.tenant, callsOf(reads))).map(
    ({ url, text }) => `${url} ${text.replace(/"(ts|timestamp|ttlMs)":\d+/g, '')}`,
  );
}

const ENDS_THE_SESSION = ['POST /api/auth/logout', 'DELETE /api/auth/sessions'];
const openTo = (authority) =>
  guarded.filter(
    ({ access, name }) => access.includes(authority) && !ENDS_THE_SESSION.includes(name),
  );
const closedTo = (authority) => guarded.filter(({ access }) => !access.includes(authority));
const idsOf = (names) => names.flatMap((name) => victim.ids[name] ?? []);
const mentions = (text, ids) => ids.some((id) => text.includes(id));
const otherThan = (status, results) => results.filter((result) => result.status !== status);
const inPath = ({ url }, ids) => mentions(url.split('?')[0], ids);
const leaks = (results, ids) =>
  results.filter(({ status, text }) => status >= 500 || (status === 200 && mentions(text, ids)));

/** A call about one of the ids is refused. A list, a search or the audit log may leave it out instead. */
function expectKeptOut(results, ids) {
  const named = results.filter((result) =>
    result.reads
      ? inPath(result, ids) && !result.url.startsWith('/api/audit/')
      : mentions(result.url + JSON.stringify(result.body), ids),
  );
  expect(named.length).toBeGreaterThan(10);
  expect(otherThan(403, named)).toEqual([]);
  expect(leaks(results, ids)).toEqual([]);
}

test('every route has an access rule, and only those for logging in, links in mail and public images are public', () => {
  expect(operations.filter(({ access }) => !access?.length)).toEqual([]);
  const open = operations.filter(({ access }) => access === 'public').map(({ name }) => name);
  expect(open.sort()).toEqual([
    'GET /api/device-connectivity/{protocol}/certificate/download',
    'GET /api/images/public/{publicResourceKey}',
    'GET /api/noauth/activate',
    'GET /api/noauth/branding',
    'GET /api/noauth/resetPassword',
    'GET /api/noauth/userPasswordPolicy',
    'GET /login/oauth2/code',
    'GET /login/oauth2/code/{oauth2ClientId}',
    'GET /oauth2/authorization/{oauth2ClientId}',
    'POST /api/auth/login',
    'POST /api/auth/login/public',
    'POST /api/auth/token',
    'POST /api/noauth/activate',
    'POST /api/noauth/notification/acknowledge',
    'POST /api/noauth/notification/alarm',
    'POST /api/noauth/oauth2/login',
    'POST /api/noauth/oauth2Clients',
    'POST /api/noauth/resetPassword',
    'POST /api/noauth/resetPasswordByEmail',
  ]);
});

test('the attempts name an entity of every kind', () => {
  // An id's parameter is named after its type. No route takes the id of a usage state.
  const parameters = FEATURES.flatMap(({ kinds }) => kinds)
    .filter(({ type }) => type !== 'API_USAGE_STATE')
    .map(
      ({ type }) => `${type.toLowerCase().replace(/_(.)/g, (_, letter) => letter.toUpperCase())}Id`,
    );
  expect(Object.keys(victim.ids)).toEqual(expect.arrayContaining(parameters));
});

test(
  'every other route refuses a caller without a token',
  async () => {
    expect(otherThan(401, await attempts(anonymous, callsOf(guarded)))).toEqual([]);
  },
  SLOW_MS,
);

test(
  'every route refuses an authority that it does not list',
  async () => {
    const callers = {
      SYS_ADMIN: sysadmin,
      TENANT_ADMIN: victim.tenant,
      CUSTOMER_USER: victim.member,
    };
    for (const [authority, caller] of Object.entries(callers)) {
      expect(otherThan(403, await attempts(caller, callsOf(closedTo(authority))))).toEqual([]);
    }
  },
  SLOW_MS,
);

test(
  'a token that has passed only the first factor opens nothing but the way to the second',
  async () => {
    const { tenant } = victim;
    const [enrolled, unenrolled] = await Promise.all([newUser(tenant), newUser(tenant)]);
    await enrol(enrolled);
    const enforcedUsersFilter = { type: 'TENANT_ADMINISTRATORS', tenantsIds: [tenant.tenantId] };
    await sysadmin.post('/api/2fa/settings', {
      ...TWO_FACTORS,
      enforceTwoFa: true,
      enforcedUsersFilter,
    });
    const halves = await Promise.all([enrolled, unenrolled].map(byPassword));
    await sysadmin.post('/api/2fa/settings', TWO_FACTORS);
    expect(halves.map(({ scope }) => scope)).toEqual([
      'PRE_VERIFICATION_TOKEN',
      'MFA_CONFIGURATION_TOKEN',
    ]);
    for (const half of halves) {
      expect(openTo(half.scope).filter(({ path }) => !path.includes('/2fa/'))).toEqual([]);
      expect(otherThan(403, await attempts(half, callsOf(closedTo(half.scope))))).toEqual([]);
    }
    for (const { user } of [enrolled, unenrolled]) await tenant.delete(`/api/user/${user.id.id}`);
  },
  SLOW_MS,
);

test(
  "the system's administrator cannot reach devices, assets, alarms or customers",
  async () => {
    const ids = idsOf(['customerId', 'deviceId', 'assetId', 'entityViewId', 'alarmId']);
    const calls = callsOf(openTo('SYS_ADMIN')).filter(({ url, body }) =>
      mentions(url + JSON.stringify(body), ids),
    );
    expectKeptOut(await attempts(sysadmin, calls), ids);
  },
  SLOW_MS,
);

test(
  "no route gives or changes another tenant's entities",
  async () => {
    const results = await attempts(stranger.tenant, callsOf(openTo('TENANT_ADMIN')));
    expectKeptOut(results, Object.values(victim.ids));
    // These answer 200 for another's notification, and must do nothing.
    const inbox = await victim.tenant.get('/api/notifications?pageSize=100&page=0&unreadOnly=true');
    expect(inbox.data.map(({ id }) => id.id)).toContain(victim.values.notificationId);
  },
  SLOW_MS,
);

test(
  "no route takes one foreign id among the caller's own",
  async () => {
    const foreign = new Map(
      Object.entries(stranger.ids).map(([name, id]) => [id, victim.ids[name]]),
    );
    // A device may be given to any tenant, and the audit log repeats the ids of refused calls.
    const chosen = openTo('TENANT_ADMIN').filter(
      ({ path }) => !/\{tenantId\}\/device|audit/.test(path),
    );
    const calls = callsOf(chosen, stranger).flatMap(({ operation, ...call }) => {
      const text = JSON.stringify(call, (key, value) => (key === 'version' ? undefined : value));
      const own = [...foreign.keys()].filter((id) => text.includes(id));
      if (own.length < 2) return [];
      return own.map((id) => ({ operation, ...JSON.parse(text.replaceAll(id, foreign.get(id))) }));
    });
    const results = await attempts(stranger.tenant, calls);
    const ids = Object.values(victim.ids);
    expect(
      otherThan(
        403,
        results.filter((result) => inPath(result, idsOf(['customerId', 'deviceId', 'userId']))),
      ),
    ).toEqual([]);
    expect(leaks(results, ids)).toEqual([]);
  },
  SLOW_MS,
);

test(
  "no route gives or changes another customer's entities",
  async () => {
    const results = await attempts(victim.neighbour, callsOf(openTo('CUSTOMER_USER')));
    expectKeptOut(results, idsOf(CUSTOMERS_OWN));
  },
  SLOW_MS,
);

test.each(['reader', 'readersKey'])(
  '%s is refused all but reads, and gets no secret',
  async (who) => {
    const results = await attempts(victim[who], callsOf(openTo('TENANT_ADMIN')));
    expect(
      otherThan(
        403,
        results.filter(({ reads }) => !reads),
      ),
    ).toEqual([]);
    const reads = results.filter(({ reads }) => reads);
    expect(
      otherThan(
        200,
        reads.filter((result) => inPath(result, Object.values(victim.ids))),
      ),
    ).toEqual([]);
    const { credentialsId } = await victim.tenant.get(
      `/api/device/${victim.ids.deviceId}/credentials`,
    );
    expect(leaks(reads, [credentialsId, 'Token=', '"refreshToken"'])).toEqual([]);
  },
  SLOW_MS,
);

test("an operator's changes are those of alarms' handling, calls and values", () => {
  const names = guarded.filter(({ isForOperators }) => isForOperators).map(({ name }) => name);
  const expected =
    /\{alarmId\}\/(ack|clear|assign|comment)|rpc\/(one|two)way|\{scope\}$|^POST .*\{ignored\}$/;
  expect(names.filter((name) => !expected.test(name))).toEqual([]);
});

test.each(['operator', 'operatorsKey'])(
  '%s is refused all other changes, and values that no control sets',
  async (who) => {
    const refused = openTo('TENANT_ADMIN').filter(
      ({ isForReaders, isForOperators, path }) =>
        !isForReaders && (!isForOperators || path.includes('/telemetry/')),
    );
    expect(otherThan(403, await attempts(victim[who], callsOf(refused)))).toEqual([]);
  },
  SLOW_MS,
);

test(
  'a visitor is refused all but reads, even of what is public',
  async () => {
    const { tenant } = stranger;
    const { id } = await tenant.newDevice();
    const { customerId } = await tenant.post(`/api/customer/public/device/${id}`);
    const { token } = await anonymous.post('/api/auth/login/public', { publicId: customerId.id });
    const values = { ...stranger.values, deviceId: id, entityId: id };
    const writes = openTo('CUSTOMER_USER').filter(({ isForReaders }) => !isForReaders);
    const visitor = new RestClient(tenant.url, token);
    const results = await attempts(visitor, callsOf(writes, { ...stranger, values }));
    expect(otherThan(403, results)).toEqual([]);
  },
  SLOW_MS,
);

test(
  "the same reads succeed for the customer's own user, so that the refusals mean something",
  async () => {
    const ids = idsOf([
      'customerId',
      'deviceId',
      'assetId',
      'entityViewId',
      'alarmId',
      'dashboardId',
    ]);
    const reads = openTo('CUSTOMER_USER').filter(({ method }) => method === 'GET');
    const calls = callsOf(reads).filter((call) => inPath(call, ids));
    expect(otherThan(200, await attempts(victim.member, calls))).toEqual([]);
  },
  SLOW_MS,
);

test(
  "after all these attempts, the victim's entities are as they were",
  async () => {
    expect(await snapshot()).toEqual(before);
  },
  SLOW_MS,
);

// These use up the tenants, so they come last.
describe('the same writes succeed, so that the refusals mean something', () => {
  const writesFor = (authority) => openTo(authority).filter(({ method }) => method !== 'GET');

  test(
    'for an operator',
    async () => {
      const { tenant, operator: caller, ids, bodiesFor } = victim;
      const [{ originator }] = bodiesFor({ path: '/api/alarm', hasBody: true });
      const alarm = await tenant.post('/api/alarm', {
        originator,
        type: 'Operated',
        severity: 'MINOR',
      });
      const comment = await caller.post(`/api/alarm/${alarm.id.id}/comment`, {
        comment: { text: 'Own' },
      });
      const others = `/api/alarm/${ids.alarmId}/comment/${ids.commentId}`;
      expect((await send(caller, 'DELETE', others)).status).toBe(403);
      const writes = writesFor('TENANT_ADMIN').filter(
        ({ isForOperators, path }) => isForOperators && !path.includes('/telemetry/'),
      );
      const context = {
        ...victim,
        caller,
        ids: { ...ids, alarmId: alarm.id.id },
        ownIds: { alarmId: alarm.id.id, commentId: comment.id.id },
      };
      expect(await failedWrites(writes, context)).toEqual([]);
    },
    SLOW_MS,
  );

  test(
    "for the customer's own user",
    async () => {
      const { tenant, member, ids } = victim;
      const userId = member.user.id;
      const key = await tenant.post('/api/apiKey', { userId, description: 'Own' });
      const comment = await member.post(`/api/alarm/${ids.alarmId}/comment`, {
        comment: { text: 'Own' },
      });
      const ownIds = { userId: userId.id, apiKeyId: key.id.id, commentId: comment.id.id };
      const context = { ...victim, caller: member, ownIds };
      expect(await failedWrites(writesFor('CUSTOMER_USER'), context)).toEqual([]);
    },
    SLOW_MS,
  );

  test(
    "for the tenant's administrator",
    async () => {
      const context = { ...stranger, caller: stranger.tenant, otherTenantId: victim.ids.tenantId };
      expect(await failedWrites(writesFor('TENANT_ADMIN'), context)).toEqual([]);
    },
    SLOW_MS,
  );

  test(
    "for the system's administrator, on a tenant, its profile and its users",
    async () => {
      // The others would change the deployment for all tests.
      const writes = writesFor('SYS_ADMIN').filter(
        ({ path }) => /^\/api\/(tenant|user|apiKey)/.test(path) && !path.endsWith('/default'),
      );
      expect(await failedWrites(writes, { ...victim, caller: sysadmin })).toEqual([]);
    },
    SLOW_MS,
  );
});
