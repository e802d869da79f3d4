import { KafkaQueue } from '@thornbill/queue/kafka';
import { testRuntime } from '@thornbill/runtime/testing';
import { serverVariable } from '@thornbill/runtime/testing/servers';
import { randomUUID } from 'node:crypto';
import { MAX_BACKLOG, MAX_BACKLOG_BYTES, queueContract } from './queue-contract.js';

const environment = {
  TB_KAFKA_SERVERS: serverVariable('TB_KAFKA_SERVERS'),
  TB_QUEUE_PREFIX: randomUUID(),
  THORNBILL_QUEUE_MAX_BACKLOG: `${MAX_BACKLOG}`,
  THORNBILL_QUEUE_MAX_BACKLOG_BYTES: `${MAX_BACKLOG_BYTES}`,
};

async function open() {
  const queue = new KafkaQueue(testRuntime(environment));
  await queue.open();
  return queue;
}

afterAll(async () => {
  const queue = await open();
  await queue.remove(await queue.topicNames());
  await queue.close();
});

queueContract(open);
