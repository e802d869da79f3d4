// Generated from the OpenAPI document, so that it covers whatever routes there are.
import fc from 'fast-check';
import { anonymous, send } from './calls.js';
import { furnishedTenant, operationsOf, urlOf } from './operations.js';

const SEED = 4;
const CALLS_PER_OPERATION = 10;
// prettier-ignore
const AWKWARD = [
  '', ' ', '\0', "'", '%', '\\', '$1', '__proto__', 'constructor', 'é😀', 'x'.repeat(3000), -1, 0, 0.5, 2 ** 31,
  2 ** 53, 1e300, true, null, [], {},
];

/** Mostly what the schema asks for, with real ids, so that calls get past validation. */
function arbitraryOf(schema, ids) {
  return fc.oneof(
    { arbitrary: fitting(schema, ids), weight: 15 },
    { arbitrary: fc.constantFrom(...AWKWARD), weight: 1 },
  );
}

function fitting(schema, ids) {
  const choices = schema.oneOf ?? schema.anyOf ?? schema.allOf;
  if (choices) return fc.oneof(...choices.map((each) => fitting(each, ids)));
  if (schema.enum) return fc.constantFrom(...schema.enum);
  if (schema.format === 'uuid') return fc.constantFrom(...ids);
  switch (schema.type) {
    case 'object': {
      const members = Object.entries(schema.properties ?? {}).map(([key, each]) => [
        key,
        arbitraryOf(each, ids),
      ]);
      if (members.length === 0)
        return fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 });
      return fc.record(Object.fromEntries(members), { requiredKeys: schema.required ?? [] });
    }
    case 'array':
      return fc.array(arbitraryOf(schema.items ?? {}, ids), { maxLength: 2 });
    case 'integer':
    case 'number':
      return fc.oneof(fc.nat(20), fc.nat(20), fc.maxSafeInteger());
    case 'boolean':
      return fc.boolean();
    default:
      return fc.oneof(
        fc.string(),
        fc.constantFrom(
          'name',
          'createdTime',
          'true',
          ...AWKWARD.filter((each) => typeof each === 'string'),
        ),
      );
  }
}

function callsTo(operation, bodySchema, { ids, values }) {
  const known = Object.values(ids);
  const parameters = operation.parameters.map(({ name, schema = {} }) => {
    const usual = { arbitrary: fc.constant(values[name]), weight: 4 };
    return [name, fc.oneof(usual, { arbitrary: arbitraryOf(schema, known), weight: 1 })];
  });
  const body = operation.hasBody ? arbitraryOf(bodySchema ?? {}, known) : fc.constant(undefined);
  const call = fc.record({ given: fc.record(Object.fromEntries(parameters)), body });
  return fc.sample(call, { seed: SEED, numRuns: CALLS_PER_OPERATION });
}

test('no generated call makes the server fail', async () => {
  const [{ paths }, operations, furnished] = await Promise.all([
    anonymous.get('/v3/api-docs'),
    operationsOf(),
    furnishedTenant(),
  ]);
  // Left out: what would end the caller's login, count against every test's logins, or wait for a device.
  const spared =
    /logout|^DELETE .*sessions|auth\/login|changePassword|^DELETE \/api\/tenant\/|^POST .*(rpc|rule-engine)/;
  const chosen = operations
    .filter(
      ({ name, access }) =>
        !spared.test(name) && (access === 'public' || access.includes('TENANT_ADMIN')),
    )
    .sort((a, b) => Number(a.method === 'DELETE') - Number(b.method === 'DELETE'));
  const results = [];
  for (const operation of chosen) {
    const { method, path } = operation;
    const bodySchema =
      paths[path][method.toLowerCase()].requestBody?.content['application/json']?.schema;
    const calls = callsTo(operation, bodySchema, furnished).map(async ({ given, body }) => {
      const url = urlOf(operation, {
        ...given,
        ...Object.fromEntries(
          [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => [name, given[name] ?? 'x']),
        ),
      });
      return {
        method,
        url,
        body,
        status: (await send(furnished.tenant, method, url, JSON.stringify(body))).status,
      };
    });
    results.push(...(await Promise.all(calls)));
  }
  expect(results.filter(({ status }) => status >= 500)).toEqual([]);
  // Or a call would have ended the login, and the rest would prove nothing.
  await furnished.tenant.get('/api/auth/user');
  expect(results.filter(({ status }) => status === 200).length).toBeGreaterThan(results.length / 4);
}, 120_000);
