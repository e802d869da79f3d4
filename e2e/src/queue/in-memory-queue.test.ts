import { DatabaseJournal } from '@thornbill/database';
import { openTestDatabase } from '@thornbill/database/testing';
import { InMemoryQueue } from '@thornbill/queue';
import { MAX_BACKLOG, MEMORY_BYTES, queueContract } from './queue-contract.js';

let storage: Awaited<ReturnType<typeof openTestDatabase>>;
const failures: Error[] = [];

beforeAll(async () => {
  storage = await openTestDatabase();
}, 90_000);
afterEach(() => expect(failures.splice(0)).toEqual([]));
afterAll(() => storage.close());

queueContract(async () => {
  const queue = new InMemoryQueue(new DatabaseJournal(storage.database), storage.metrics, {
    maxBacklog: MAX_BACKLOG,
    memoryBytes: MEMORY_BYTES,
    onFailure: (error) => failures.push(error),
  });
  await queue.open();
  return queue;
});
