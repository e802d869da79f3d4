import { MAX_MESSAGE_BYTES } from '@thornbill/messages';
import type { Settings } from '@thornbill/runtime';
import type { IResourceConfigEntry } from 'kafkajs';
import type { Topic } from '../queue.js';

const MIB = 1024 * 1024;
const TRANSIENT_RETENTION_MS = 10 * 60_000;

const EVERY_TOPIC = {
  'cleanup.policy': 'delete',
  // kafkajs cannot read what a broker has compressed with Snappy, LZ4 or zstd.
  'compression.type': 'producer',
  // The largest message, and the rest of its batch.
  'max.message.bytes': MAX_MESSAGE_BYTES + MIB,
  // Disk is freed a segment at a time.
  'segment.bytes': 32 * MIB,
  'unclean.leader.election.enable': false,
};
const DURABLE = { 'retention.ms': -1, 'retention.bytes': -1 };
const TRANSIENT = { 'retention.ms': TRANSIENT_RETENTION_MS, 'segment.ms': TRANSIENT_RETENTION_MS };

/** Its limits of size. What is empty is left to its defaults, since it restricts those too. */
const CONFLUENT_CLOUD = {
  'max.message.bytes': 8 * MIB,
  'segment.bytes': 50 * MIB,
  'segment.ms': '',
  'compression.type': '',
  'unclean.leader.election.enable': '',
};

/** The configuration of a new topic. */
export function topicProperties(
  kind: Topic<unknown>['kind'],
  replicationFactor: number,
  settings: Settings,
): IResourceConfigEntry[] {
  const majority = Math.floor(replicationFactor / 2) + 1;
  return Object.entries({
    ...EVERY_TOPIC,
    ...(kind === 'partition' ? DURABLE : TRANSIENT),
    'min.insync.replicas': settings.THORNBILL_KAFKA_MIN_INSYNC_REPLICAS ?? majority,
    ...(settings.TB_QUEUE_KAFKA_USE_CONFLUENT_CLOUD && CONFLUENT_CLOUD),
    ...settings.THORNBILL_KAFKA_TOPIC_PROPERTIES,
  })
    .map(([name, value]) => ({ name, value: String(value) }))
    .filter(({ value }) => value !== '');
}
