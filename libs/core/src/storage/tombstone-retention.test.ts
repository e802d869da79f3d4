import { claimFence } from '@thornbill/database';
import { systemScope, tenantScope, TenantService } from '@thornbill/entities';
import { HeldMessageTable, toTimer } from '@thornbill/entity-state';
import { DeadLetterService } from '@thornbill/rules';
import { openTestDomain } from '@thornbill/rules/testing';
import { nextReceiveTimeUs } from '@thornbill/runtime';
import { TimeSeriesStore } from '@thornbill/telemetry';
import { randomUUID } from 'node:crypto';
import { TombstoneRetention } from './tombstone-retention.js';

let world;
let round = 0;
beforeAll(async () => {
  world = await openTestDomain([TombstoneRetention]);
}, 60_000);
afterAll(() => world.close());

const census = () => world.get(TombstoneRetention).onRoundEnded((round += 120));

/** A message of a new tenant, and then a deletion. */
async function deletionAfterMessage() {
  const { id: tenantId } = await world.get(TenantService).save(systemScope('test'), { title: 'T' });
  const entityId = randomUUID();
  const message = {
    id: randomUUID(),
    tenantId,
    originator: { entityType: 'DEVICE', id: entityId },
    receivedUs: nextReceiveTimeUs(),
    metadata: {},
    data: '',
  };
  const range = { startTs: 0, endTs: 10, latest: 'delete' };
  await world.get(TimeSeriesStore).delete({ tenantId, entityId }, ['a'], range);
  const isKept = async () =>
    (await world.database.query('SELECT FROM ts_tombstone WHERE entity_id = $1', [entityId]))
      .length > 0;
  return { message, isKept };
}

test('a tombstone outlasts an older held message by two censuses', async () => {
  const { message, isKept } = await deletionAfterMessage();
  const fence = await claimFence(world.database, 'held');
  const held = [toTimer(message, Date.now())];
  await world.get(HeldMessageTable).change(fence, held, []);
  for (let n = 0; n < 3; n++) await census();
  await world.get(HeldMessageTable).change(fence, [], held);
  await census();
  await world.get(TombstoneRetention).onRoundEnded(round + 119);
  expect(await isKept()).toBe(true);
  await census();
  expect(await isKept()).toBe(false);
});

test("an older dead letter keeps its own tenant's tombstones only", async () => {
  const [failed, other] = [await deletionAfterMessage(), await deletionAfterMessage()];
  const letters = world.get(DeadLetterService);
  const writer = await letters.writerFor({ name: 'letters' });
  await new Promise((done) =>
    writer.addFailures([{ message: failed.message, error: new Error('Failed') }], done),
  );
  for (let n = 0; n < 2; n++) await census();
  expect([await failed.isKept(), await other.isKept()]).toEqual([true, false]);
  await letters.delete(tenantScope(failed.message.tenantId), {});
  await census();
  expect(await failed.isKept()).toBe(true);
  await census();
  expect(await failed.isKept()).toBe(false);
});
