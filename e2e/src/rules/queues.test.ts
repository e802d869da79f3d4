import { eventually, newTenant, platform, sysadmin } from '../harness/index.js';
import { tbel, TRANSFORM } from '../harness/probes.js';
import {
  deadLetters,
  deviceWithChain,
  SAVE_SERIES,
  totalOf,
  upload,
} from '../harness/rule-chains.js';

test('a sequential queue retries a failing message, keeps later ones behind it, and then dead-letters it', async () => {
  const queue = await sysadmin.post('/api/queues?serviceType=TB_RULE_ENGINE', {
    ...{
      name: 'Stubborn',
      topic: 'tb_rule_engine.stubborn',
      pollInterval: 25,
      partitions: 1,
      packProcessingTimeout: 60_000,
    },
    submitStrategy: { type: 'SEQUENTIAL_BY_ORIGINATOR' },
    processingStrategy: { type: 'RETRY_FAILED', retries: 2 },
  });
  const tenant = await newTenant();
  const nodes = {
    check: [TRANSFORM, tbel('if (msg.n == 1) { raiseError("no"); } {msg: {at: Date.now()}}')],
    save: [SAVE_SERIES],
  };
  const device = await deviceWithChain(tenant, nodes, [['check', 'Success', 'save']], {
    defaultQueueName: 'Stubborn',
  });
  await upload(platform.httpUrl, device, [{ n: 1 }, { n: 2 }]);
  await eventually(async () => {
    const [letter] = await deadLetters(tenant);
    expect(letter).toMatchObject({ cause: 'no', topic: 'tb_rule_engine.stubborn.0' });
    expect((await tenant.latest(device.id)).at).toBeGreaterThanOrEqual(
      Math.max(letter.createdTime, letter.message.ts + 200),
    );
  });
  await eventually(async () => {
    const { data } = await tenant.get('/api/queueStats?pageSize=9&page=0&textSearch=Stubborn');
    const keys = ['totalMsgs', 'successfulMsgs', 'failedMsgs', 'tmpFailed', 'timeoutMsgs'];
    const totals = await Promise.all(keys.map((key) => totalOf(tenant, data[0].id, key)));
    // The making of the device sent two more.
    expect(totals).toEqual([4, 3, 1, 2, 0]);
  });
  const entityFilter = { type: 'entityType', entityType: 'QUEUE_STATS' };
  const found = await tenant.post('/api/entitiesQuery/find', {
    entityFilter,
    pageLink: { pageSize: 9 },
    entityFields: [{ type: 'ENTITY_FIELD', key: 'queueName' }],
  });
  expect(found.data.map(({ latest }) => latest.ENTITY_FIELD.queueName.value)).toContain('Stubborn');

  expect((await sysadmin.request('POST', '/api/queues', { ...queue, topic: 'other' })).status).toBe(
    400,
  );
  expect(
    (
      await sysadmin.request(
        'DELETE',
        `/api/queues/${(await sysadmin.get('/api/queues/name/Main')).id.id}`,
      )
    ).status,
  ).toBe(400);
  await sysadmin.delete(`/api/queues/${queue.id.id}`);
  expect((await sysadmin.request('GET', '/api/queues/name/Stubborn')).status).toBe(404);
});
