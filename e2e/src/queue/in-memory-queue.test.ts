import { DatabaseJournal } from '@thornbill/database';
import { openTestDatabase } from '@thornbill/database/testing';
import { InMemoryQueue, rawCodec } from '@thornbill/queue';
import { whenDone } from '@thornbill/runtime';
import { MAX_BACKLOG, MAX_BACKLOG_BYTES, MEMORY_BYTES, queueContract } from './queue-contract.js';

let storage: Awaited<ReturnType<typeof openTestDatabase>>;
const failures: Error[] = [];

beforeAll(async () => {
  storage = await openTestDatabase();
}, 90_000);
afterEach(() => expect(failures.splice(0)).toEqual([]));
afterAll(() => storage.close());

async function open() {
  const queue = new InMemoryQueue(new DatabaseJournal(storage.database), storage.metrics, {
    maxBacklog: { messages: MAX_BACKLOG, bytes: MAX_BACKLOG_BYTES },
    memoryBytes: MEMORY_BYTES,
    onFailure: (error) => failures.push(error),
  });
  await queue.open();
  return queue;
}

queueContract(open);

it('reports a commit only once the journal has it', async () => {
  const queue = await open();
  const topic = { name: 'slow-commit', kind: 'partition', codec: rawCodec } as const;
  await whenDone((done) => queue.send(topic, Buffer.from('one'), done));
  const reader = await queue.read(topic, async () => undefined);
  const offsets = async () => (await queue.offsets([topic.name])).get(topic.name);

  const committing = reader.commit(1);
  expect(await offsets()).toEqual({ committed: 0, end: 1 });
  await committing;
  expect(await offsets()).toEqual({ committed: 1, end: 1 });
  await reader.close();
});
