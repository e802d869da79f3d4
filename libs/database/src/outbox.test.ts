import { coreMessageCodec } from '@thornbill/messages';
import { testRuntime } from '@thornbill/runtime/testing';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { randomUUID } from 'node:crypto';
import { Outbox } from './outbox.js';
import { openTestDatabase } from './testing/test-database.js';

let context;
beforeAll(async () => {
  context = await openTestDatabase();
}, 60_000);
afterAll(() => context.close());

const topic = { name: 'tb_core.0', kind: 'partition', codec: coreMessageCodec };
const message = {
  tenantId: randomUUID(),
  entityId: { entityType: 'DEVICE', id: randomUUID() },
  task: { kind: 'purgeEntity' },
};
const whenEmpty = () =>
  eventually(async () => expect(await context.database.query('SELECT FROM outbox')).toEqual([]));

function newOutbox(sendError?, bus = { broadcast: async () => undefined }) {
  const sent = [];
  const { lifecycle, jobs } = testRuntime();
  const queue = { send: ({ name }, each, done) => (sent.push([name, each]), done(sendError)) };
  const outbox = new Outbox(context.database, queue, bus, jobs, context.logger, lifecycle);
  return { outbox, sent, lifecycle };
}

test('a message is published if its transaction commits, and not if it rolls back', async () => {
  const { outbox, sent } = newOutbox();
  const rolledBack = context.database.transaction(async (transaction) => {
    outbox.send(transaction, topic, message);
    throw new Error('changed my mind');
  });
  await expect(rolledBack).rejects.toThrow('changed my mind');
  await context.database.transaction(async (transaction) =>
    outbox.send(transaction, topic, message),
  );
  expect(sent).toEqual([[topic.name, message]]);
  await whenEmpty();
});

test("a broadcast's row stays until it has reached every service", async () => {
  let confirm;
  const { outbox } = newOutbox(undefined, {
    broadcast: async (_, reachedAll) => void (confirm = reachedAll),
  });
  await context.database.transaction(async (transaction) => {
    outbox.broadcast(transaction, { kind: 'cachesStale' });
    outbox.send(transaction, topic, message);
  });
  await eventually(async () =>
    expect(await context.database.query('SELECT topic FROM outbox')).toEqual([{ topic: null }]),
  );
  confirm();
  await whenEmpty();
});

test('a row of a newer release is left, a corrupt one goes to its reader, and neither holds up the rest', async () => {
  const known = coreMessageCodec.encode(message);
  // In place of the task, an empty message in field 999.
  const newer = Buffer.concat([known.subarray(0, -2), Buffer.from([0xba, 0x3e, 0])]);
  const corrupt = Buffer.from('corrupt');
  await context.database.query(
    `INSERT INTO outbox (due_at, codec, topic, payload) SELECT now(), 'core', $1, unnest($2::bytea[])`,
    [topic.name, [newer, corrupt, Buffer.from(known)]],
  );
  const { sent, lifecycle } = newOutbox();
  await lifecycle.start();
  await eventually(async () =>
    expect(await context.database.query('SELECT payload FROM outbox')).toEqual([
      { payload: newer },
    ]),
  );
  await lifecycle.stop();
  expect(sent).toEqual([
    [topic.name, corrupt],
    [topic.name, message],
  ]);
  await context.database.query('DELETE FROM outbox');
});

test('what its writer could not publish, another process does', async () => {
  const writer = newOutbox(new Error('gone'));
  await context.database.transaction(async (transaction) =>
    writer.outbox.send(transaction, topic, message),
  );
  const other = newOutbox();
  await other.lifecycle.start();
  await whenEmpty();
  await other.lifecycle.stop();
  expect(other.sent).toEqual([[topic.name, message]]);
});
