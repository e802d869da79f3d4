import type { Discovery } from '@thornbill/discovery';
import { type Jobs, type Lifecycle, withTimeout } from '@thornbill/runtime';
import { InboxSweeper } from './inbox-sweeper.js';
import { KafkaQueue, type KafkaQueueRuntime } from './kafka-queue.js';

const HOUSEKEEPING_PERIOD_MS = 60_000;
const INBOX_GRACE_MS = 10 * 60_000;
const TIDY_TIMEOUT_MS = 3000;

/** The Kafka queue, with its start, its housekeeping and its stop. */
export function addKafkaQueue(
  runtime: KafkaQueueRuntime,
  lifecycle: Lifecycle,
  jobs: Jobs,
  discovery: Discovery,
): KafkaQueue {
  const queue = new KafkaQueue(runtime);
  const sweeper = new InboxSweeper(queue, discovery, runtime.self.serviceId, INBOX_GRACE_MS);
  // A process refused for its id must leave the inboxes to the one that has that id.
  let hasJoined = false;
  lifecycle.add('consumers', { start: () => (hasJoined = true) });
  const tidy = async (): Promise<void> => {
    if (hasJoined) await sweeper.removeOwn();
    await queue.trim();
  };
  lifecycle.add('connections', {
    start: () => queue.open(),
    stop: async () => {
      await withTimeout(tidy(), TIDY_TIMEOUT_MS, 'Tidying topics').catch((err: unknown) =>
        runtime.logger.warn({ err }, 'Topics were left for other services to tidy'),
      );
      await queue.close();
    },
  });
  jobs.add({
    name: 'trim partitions',
    periodMs: HOUSEKEEPING_PERIOD_MS,
    scope: 'process',
    run: () => queue.trim(),
  });
  jobs.add({
    name: 'sweep inboxes',
    periodMs: HOUSEKEEPING_PERIOD_MS,
    scope: 'cluster',
    onAcquired: () => sweeper.reset(),
    run: () => sweeper.sweep(),
  });
  return queue;
}
