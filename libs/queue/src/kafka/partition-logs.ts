import type { Broker, Cluster, TopicOffsets } from 'kafkajs';
import type { PartitionOffsets } from '../queue.js';
import { clusterOf, type Connector } from './connector.js';
import type { TopicPosition } from './cursor.js';
import { isUnknownTopic } from './errors.js';
import { type Fetched, fetchRecords } from './fetch-records.js';
import { Link } from './link.js';
import { PACK_SIZE, recordOffsetOf } from './packs.js';
import { groupOf } from './topic-admin.js';
import { fetchTopicIds, type TopicId } from './topic-ids.js';

/** A commit from outside a group's membership, which a broker takes while the group has no members. */
const NON_MEMBER = { groupGenerationId: -1, memberId: '' };

/** Missing from kafkajs's typings. */
interface DeletesRecords {
  deleteRecords(request: { topics: TopicOffsets[] }): Promise<unknown>;
}

interface OffsetFetchResponse {
  readonly responses: readonly {
    readonly partitions: readonly { readonly offset: string; readonly metadata?: string | null }[];
  }[];
}

/**
 * Short requests about topics of one partition. Discovery decides who reads a partition, so nobody
 * joins its group, and no hand-over waits for a rebalance or a dead member's session.
 */
export class PartitionLogs {
  private readonly link: Link<Cluster>;
  private readonly coordinators = new WeakMap<Cluster, Map<string, Broker>>();

  constructor(connector: Connector) {
    this.link = new Link(connector, clusterOf);
  }

  /** The Kafka offset of the oldest record kept, or the one that the next record gets. */
  edge(topic: string, edge: 'start' | 'end'): Promise<number> {
    return this.use(topic, async (cluster) => {
      const [found] = await cluster.fetchTopicsOffset([
        { topic, partitions: [{ partition: 0 }], fromBeginning: edge === 'start' },
      ]);
      const offset = found?.partitions[0]?.offset;
      if (offset === undefined) throw new Error(`Kafka knows no offsets of ${topic}`);
      return Number(offset);
    });
  }

  /** What is there now, and which broker to ask for more. */
  peek(
    topic: string,
    offset: number,
    maxBytes?: number,
  ): Promise<{ leader: string; fetched: Fetched | undefined }> {
    return this.use(topic, async (cluster) => {
      const leader = leaderOf(cluster, topic);
      const broker = await cluster.findBroker({ nodeId: leader });
      const fetched = await fetchRecords(broker, new Map([[topic, offset]]), 0, maxBytes);
      return { leader, fetched: fetched.get(topic) };
    });
  }

  topicId(topic: string): Promise<TopicId> {
    return this.use(topic, (cluster) => topicIdOf(cluster, topic));
  }

  /** The committed queue offset, or 0. A commit that was meant for an earlier topic of the name is none. */
  committed(topic: string): Promise<number> {
    return this.use(topic, async (cluster) => {
      const coordinator = await this.coordinator(cluster, topic);
      const { responses }: OffsetFetchResponse = await coordinator.offsetFetch({
        groupId: groupOf(topic),
        topics: [{ topic, partitions: [{ partition: 0, offset: '0' }] }],
      });
      const { offset = '-1', metadata } = responses[0]?.partitions[0] ?? {};
      const [withinPack, topicId] = (metadata ?? '').split(' ');
      if (topicId && topicId !== (await topicIdOf(cluster, topic))) return 0;
      return Math.max(0, Number(offset) * PACK_SIZE + (Number(withinPack) % PACK_SIZE || 0));
    });
  }

  /** In queue offsets. Only what was committed is ever trimmed, so that counts as committed. */
  async offsets(topic: string): Promise<PartitionOffsets> {
    try {
      const committed = await this.committed(topic);
      const start = (await this.edge(topic, 'start')) * PACK_SIZE;
      const end = (await this.edge(topic, 'end')) * PACK_SIZE;
      return { committed: Math.max(committed, start), end };
    } catch (error) {
      if (isUnknownTopic(error)) return { committed: 0, end: 0 };
      throw error;
    }
  }

  /** Commits the record that holds a queue offset, with the place in it and the topic's id as metadata. */
  commit(topic: string, { topicId = '', offset }: TopicPosition): Promise<void> {
    const position = {
      partition: 0,
      offset: String(recordOffsetOf(offset)),
      metadata: `${offset % PACK_SIZE} ${topicId}`,
    };
    return this.use(topic, async (cluster) => {
      const coordinator = await this.coordinator(cluster, topic);
      const topics = [{ topic, partitions: [position] }];
      await coordinator.offsetCommit({ ...NON_MEMBER, groupId: groupOf(topic), topics });
    });
  }

  /** Frees the records below a position, unless the topic has been made anew. */
  trim(topic: string, { topicId, offset }: TopicPosition): Promise<void> {
    const topics = [
      { topic, partitions: [{ partition: 0, offset: String(recordOffsetOf(offset)) }] },
    ];
    return this.use(topic, async (cluster) => {
      if (topicId !== (await topicIdOf(cluster, topic))) return;
      const broker = await cluster.findBroker({ nodeId: leaderOf(cluster, topic) });
      await (broker as Broker & DeletesRecords).deleteRecords({ topics });
    });
  }

  close(): void {
    this.link.close();
  }

  private use<Result>(topic: string, work: (cluster: Cluster) => Promise<Result>): Promise<Result> {
    return this.link.use(async (cluster) => {
      await cluster.addTargetTopic(topic);
      return work(cluster);
    });
  }

  private async coordinator(cluster: Cluster, topic: string): Promise<Broker> {
    const known = this.coordinators.get(cluster) ?? new Map<string, Broker>();
    const broker =
      known.get(topic) ?? (await cluster.findGroupCoordinator({ groupId: groupOf(topic) }));
    this.coordinators.set(cluster, known.set(topic, broker));
    return broker;
  }
}

async function topicIdOf(cluster: Cluster, topic: string): Promise<TopicId> {
  const leader = await cluster.findBroker({ nodeId: leaderOf(cluster, topic) });
  return (await fetchTopicIds(leader, [topic])).get(topic);
}

function leaderOf(cluster: Cluster, topic: string): string {
  return String(cluster.findTopicPartitionMetadata(topic)[0]?.leader);
}
