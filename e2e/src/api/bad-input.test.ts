import { sysadmin } from '../harness/index.js';
import { anonymous, send } from './calls.js';
import { furnishedTenant, operationsOf, urlOf } from './operations.js';

let operations, own;

beforeAll(async () => {
  operations = await operationsOf();
  own = await furnishedTenant();
}, 60_000);

function callerOf({ access }) {
  if (access === 'public') return anonymous;
  return access.includes('TENANT_ADMIN') ? own.tenant : sysadmin;
}

/** Copies of a body, each with one member replaced. */
function* mutations(body, replacement) {
  if (typeof body !== 'object' || body === null) return;
  for (const [key, member] of Object.entries(body)) {
    for (const changed of [replacement, ...mutations(member, replacement)]) {
      yield Object.assign(Array.isArray(body) ? [...body] : { ...body }, { [key]: changed });
    }
  }
}

test('a malformed body is 400 on every route that takes one', async () => {
  const nested = `{"name":"a","additionalInfo":${'{"a":'.repeat(1000)}1${'}'.repeat(1000)}}`;
  const unexpected = [];
  const takesJson = ({ hasBody, path }) => hasBody && !path.endsWith('/description');
  for (const operation of operations.filter(takesJson)) {
    for (const body of [undefined, '{"name":', 'null', '[1]', nested, '{"name":"a\\u0000"}']) {
      const { status } = await send(
        callerOf(operation),
        operation.method,
        urlOf(operation, own.values),
        body,
      );
      if (status !== 400) unexpected.push([operation.name, body?.slice(0, 20), status]);
    }
  }
  expect(unexpected).toEqual([]);
});

test('no parameter of a read causes a server error', async () => {
  const failures = [];
  for (const operation of operations.filter(({ method }) => method === 'GET')) {
    for (const { name } of operation.parameters) {
      for (const value of ['\0', '-1', '99999999999999999999', "constructor'"]) {
        const url = urlOf(operation, { ...own.values, [name]: value });
        if ((await send(callerOf(operation), 'GET', url)).status >= 500) failures.push(url);
      }
    }
  }
  expect(failures).toEqual([]);
}, 120_000);

test('no member of a body causes a server error', async () => {
  const failures = [];
  const saves = operations.filter(({ hasBody, access }) => hasBody && access !== 'public');
  for (const operation of saves) {
    const [sample] = own.bodiesFor(operation);
    const unversioned = JSON.parse(
      JSON.stringify(sample, (key, value) => (key === 'version' ? undefined : value)),
    );
    for (const replacement of [null, 1e300, '\ud800', []]) {
      for (const body of mutations(unversioned, replacement)) {
        const { status } = await send(
          callerOf(operation),
          operation.method,
          urlOf(operation, own.values),
          body,
        );
        const isUnansweredCall = status === 504 && operation.path.includes('/rpc/');
        if (status >= 500 && !isUnansweredCall) failures.push([operation.name, body]);
      }
    }
  }
  expect(failures).toEqual([]);
}, 120_000);

test.each([
  'page=0',
  'page=0&pageSize=0',
  'page=-1&pageSize=1',
  'page=1e30&pageSize=1',
  'page=0&pageSize=1&sortProperty=deviceData',
  'page=0&pageSize=1&sortProperty=name;--',
  'page=0&pageSize=1&textSearch=%00',
])('paging with %s is 400', async (query) => {
  expect((await send(own.tenant, 'GET', `/api/tenant/devices?${query}`)).body).toMatchObject({
    status: 400,
    errorCode: 31,
  });
});

test('the largest page of the largest size is empty', async () => {
  expect(
    (await own.tenant.get('/api/tenant/devices?page=2147483647&pageSize=2147483647')).data,
  ).toEqual([]);
});

test('an unknown path and an oversized login get the error object', async () => {
  expect((await send(own.tenant, 'GET', '/api/nothing')).body).toMatchObject({
    status: 404,
    errorCode: 32,
  });
  const login = { username: 'a', password: 'x'.repeat(20_000) };
  expect((await send(anonymous, 'POST', '/api/auth/login', login)).body).toMatchObject({
    status: 413,
    errorCode: 31,
  });
});

test('the API browser and its script are served', async () => {
  expect((await anonymous.request('GET', '/swagger-ui')).text).toContain('Thornbill REST API');
  expect((await anonymous.request('GET', '/swagger-ui/swagger-ui-bundle.js')).status).toBe(200);
});
