import type { Broker, KafkaMessage } from 'kafkajs';

export interface Fetched {
  readonly records: readonly KafkaMessage[];
  /** The Kafka offset to fetch next. */
  readonly next: number;
}

interface FetchResponse {
  readonly responses: readonly {
    readonly topicName: string;
    readonly partitions: readonly {
      readonly messages: readonly (KafkaMessage & { isControlRecord?: boolean })[];
    }[];
  }[];
}

const TOPIC_BYTES = 1024 * 1024;
const RESPONSE_BYTES = 32 * 1024 * 1024;

/** One request for the only partition of each topic. The answer leaves out topics with nothing new. */
export async function fetchRecords(
  broker: Broker,
  offsets: ReadonlyMap<string, number>,
  maxWaitMs: number,
  maxBytes = TOPIC_BYTES,
): Promise<Map<string, Fetched>> {
  const { responses } = (await broker.fetch({
    maxWaitTime: maxWaitMs,
    maxBytes: RESPONSE_BYTES,
    topics: Array.from(offsets, ([topic, offset]) => ({
      topic,
      partitions: [{ partition: 0, fetchOffset: String(offset), maxBytes }],
    })),
  })) as FetchResponse;
  const fetched = new Map<string, Fetched>();
  for (const { topicName, partitions } of responses) {
    const from = offsets.get(topicName) ?? Infinity;
    // The broker sends whole batches, so the first may start before the offset.
    const records = partitions[0]?.messages.filter(({ offset }) => Number(offset) >= from) ?? [];
    const last = records.at(-1);
    if (last === undefined) continue;
    fetched.set(topicName, {
      records: records.filter(({ isControlRecord }) => !isControlRecord),
      next: Number(last.offset) + 1,
    });
  }
  return fetched;
}
