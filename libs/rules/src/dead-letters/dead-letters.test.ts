import { NO_CONTACT, systemScope, tenantScope, TenantService } from '@thornbill/entities';
import { ruleMessageCodec } from '@thornbill/messages';
import { NULL_ID } from '@thornbill/model';
import { whenDone } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import { DeadLetterService } from '../index.js';
import { openTestDomain } from '../testing/test-domain.js';
import { DeadLetterExpiry } from './dead-letter-expiry.js';
import { DeadLetterSlices } from './dead-letter-slices.js';

const IN_A_YEAR = Date.now() + 365 * 86_400_000;
let entities, letters, writer;

beforeAll(async () => {
  entities = await openTestDomain();
  letters = entities.get(DeadLetterService);
  writer = await letters.writerFor({ name: 'tb_rule_engine.main.0', restart() {} });
}, 60_000);
afterAll(() => entities.lifecycle.stop());

async function newTenant() {
  const draft = { ...NO_CONTACT, title: 'A', tenantProfileId: null, additionalInfo: null };
  const { id } = await entities.get(TenantService).save(systemScope('test'), draft);
  return id;
}

const messageOf = (tenantId, fields) => ({
  id: randomUUID(),
  tenantId,
  originator: { entityType: 'ASSET', id: randomUUID() },
  type: 'CUSTOM',
  ts: 1,
  receivedUs: 1000,
  metadata: {},
  data: '{}',
  ...fields,
});
const fail = (...messages) =>
  whenDone((done) =>
    writer.addFailures(
      messages.map((message) => ({ message, error: new Error('No') })),
      done,
    ),
  );
const listed = async (tenantId, filter = {}) =>
  (await letters.page(tenantScope(tenantId), { page: 0, pageSize: 100 }, filter)).data;
const totalOf = async (senderId) =>
  (
    await entities.database.query('SELECT bytes FROM dead_letter_total WHERE sender_id = $1', [
      senderId,
    ])
  )[0]?.bytes;

/** As version 0.1.0 wrote it: without the last field, which says who sent the message. */
function insertReleased(message) {
  const record = ruleMessageCodec.encode(message).subarray(0, -3);
  return entities.database.query(
    `INSERT INTO dead_letter (id, created_time, tenant_id, topic, cause, record) VALUES ($1, 1, $2, 'a.0', 'No', $3)`,
    [randomUUID(), message.tenantId, record],
  );
}

test('the null id selects the letters that failed at no node', async () => {
  const tenantId = await newTenant();
  const atNode = { ruleChainId: randomUUID(), ruleNodeId: randomUUID() };
  await fail(messageOf(tenantId, { data: 'nowhere' }), messageOf(tenantId, atNode));
  const found = await listed(tenantId, { ruleNodeId: NULL_ID });
  expect(found.map(({ message }) => message.data)).toEqual(['nowhere']);
});

test('only letters of readings outlive their time, and none outlives its tenant', async () => {
  const [tenantId, deletedId, senderId] = [await newTenant(), randomUUID(), randomUUID()];
  await fail(
    messageOf(tenantId, { senderId, data: 'new reading' }),
    messageOf(tenantId, { type: 'POST_TELEMETRY_REQUEST', data: 'generated' }),
    messageOf(deletedId, { senderId: randomUUID() }),
  );
  await insertReleased(messageOf(tenantId, { data: 'old reading' }));
  await insertReleased(messageOf(tenantId, { type: 'ACTIVITY_EVENT' }));
  await entities.get(DeadLetterExpiry).run(IN_A_YEAR);
  expect((await listed(tenantId)).map(({ message }) => message.data)).toEqual([
    'new reading',
    'old reading',
  ]);
  expect(await listed(deletedId)).toEqual([]);
});

test('a letter that is written again is counted once, and not at all once it is gone', async () => {
  const [tenantId, senderId] = [await newTenant(), randomUUID()];
  const message = messageOf(tenantId, { senderId });
  await fail(message);
  const once = await totalOf(senderId);
  expect(once).toBeGreaterThan(0);
  await fail(message, message);
  expect(await totalOf(senderId)).toBe(once);
  await letters.delete(tenantScope(tenantId), {});
  expect(await totalOf(senderId)).toBe(0);
});

test('large letters are listed and taken a bounded number of bytes at a time', async () => {
  const tenantId = await newTenant();
  const data = 'x'.repeat(3_000_000);
  await fail(...Array.from({ length: 6 }, () => messageOf(tenantId, { data })));
  await fail(messageOf(tenantId));
  const [omitted, ...others] = (await listed(tenantId)).filter(({ message }) => message === null);
  expect(others).toEqual([]);
  expect((await listed(tenantId, { ids: [omitted.id] }))[0].message.data).toHaveLength(data.length);

  const sizes = [];
  const selection = { condition: 'tenant_id = $1', values: [tenantId] };
  const count = await entities
    .get(DeadLetterSlices)
    .take(selection, { use: (_, slice) => (sizes.push(slice.length), []) });
  expect([count, Math.max(...sizes)]).toEqual([7, 2]);
});

test('a replay keeps a refused payload, and says why', async () => {
  const tenantId = await newTenant();
  const message = messageOf(tenantId, { senderId: randomUUID() });
  await whenDone((done) => writer.addRefused({ message, error: new Error('Unknown topic') }, done));
  await fail(messageOf(tenantId));
  expect(await letters.replay(tenantScope(tenantId), {})).toEqual({
    count: 1,
    kept: [{ reason: expect.stringContaining('never was a valid message'), count: 1 }],
  });
  expect(await listed(tenantId)).toMatchObject([{ cause: 'Unknown topic' }]);
});

test('letters are counted exactly across the ranges that they are read in', async () => {
  const tenantId = await newTenant();
  await entities.database.query(
    `INSERT INTO dead_letter (id, created_time, tenant_id, topic, cause, record, kind)
     SELECT md5(n::text)::uuid, n / 7, $1, 'a.0', (n % 3 = 0)::text, $2, 'readings' FROM generate_series(1, 21000) AS n`,
    [tenantId, ruleMessageCodec.encode(messageOf(tenantId))],
  );
  const scope = tenantScope(tenantId);
  expect(await letters.groups(scope)).toMatchObject([
    { cause: 'false', count: 14_000, lastTime: 2999 },
    { cause: 'true', count: 7000, lastTime: 3000 },
  ]);
  const page = (pageSize) => letters.page(scope, { page: 0, pageSize }, { cause: 'true' });
  expect((await page(1)).totalElements).toBe(7000);
  await expect(page(10_000)).rejects.toThrow('at most');
});
