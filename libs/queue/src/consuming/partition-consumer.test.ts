import { coreMessageCodec, ruleMessageCodec, usageReportCodec } from '@thornbill/messages';
import { testRuntime } from '@thornbill/runtime/testing';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { randomUUID } from 'node:crypto';
import { decodeRecord } from '../queue.js';
import { PartitionConsumer } from './partition-consumer.js';

const [tenantId, id] = [randomUUID(), randomUUID()];
const core = (entityType = 'DEVICE') =>
  coreMessageCodec.encode({
    tenantId,
    entityId: { entityType, id },
    task: { kind: 'purgeEntity' },
  });
const rule = ruleMessageCodec.encode({
  id,
  tenantId,
  originator: { entityType: 'DEVICE', id },
  type: 'TEST',
  metadata: {},
  data: '{}',
});
const usage = usageReportCodec.encode({ tenantId, ts: 1, counts: {} });

const WITHOUT_TASK = core().subarray(0, -2);
const EMPTY_FIELD_999 = Buffer.from([0xba, 0x3e, 0]);
const MIN_FORMAT_99 = Buffer.from([0xc0, 0x3e, 99]);

/** Feeds the record between two known ones. Tells what was handled, and what was committed. */
async function consume(codec, known, record) {
  const topic = { name: 'topic', kind: 'partition', codec } as const;
  const [handled, commits] = [[], []];
  let sink;
  const reader = { commit: async (offset) => commits.push(offset), close: async () => undefined };
  const consumer = new PartitionConsumer(
    topic,
    {
      handle: ({ undecodable }, settle) => (
        handled.push(undecodable ? 'corrupt' : 'known'),
        settle()
      ),
    },
    testRuntime().logger,
  );
  await consumer.start({ read: async (_, each) => ((sink = each), reader) });
  const fed = sink(
    [known, record, known].map((bytes, offset) => decodeRecord(topic, offset, bytes)),
  );
  await eventually(() => expect(handled).toContain('known'));
  await consumer.stop();
  await fed;
  return { handled, committed: commits.at(-1) };
}

test.each([
  ['a new kind of task', coreMessageCodec, core(), [WITHOUT_TASK, EMPTY_FIELD_999]],
  ['a new type of entity', coreMessageCodec, core(), [core('SPACESHIP')]],
  ['a task of a newer format', coreMessageCodec, core(), [core(), MIN_FORMAT_99]],
  ['a rule message of a newer format', ruleMessageCodec, rule, [rule, MIN_FORMAT_99]],
  ['a usage report of a newer format', usageReportCodec, usage, [usage, MIN_FORMAT_99]],
])('%s stays in the queue, with what follows it', async (_, codec, known, parts) => {
  expect(await consume(codec, known, Buffer.concat(parts))).toEqual({
    handled: ['known'],
    committed: 1,
  });
});

test.each([
  ['stray bytes', Buffer.from('not a record'), 'corrupt'],
  ['a record that was cut before its task', WITHOUT_TASK, 'corrupt'],
  ['an unknown field without ids', EMPTY_FIELD_999, 'corrupt'],
  ['a known task with a new field', Buffer.concat([core(), EMPTY_FIELD_999]), 'known'],
])('the handler gets %s', async (_, record, seenAs) => {
  expect(await consume(coreMessageCodec, core(), record)).toEqual({
    handled: ['known', seenAs, 'known'],
    committed: 3,
  });
});
