import { retry, type Settings } from '@thornbill/runtime';
import kafkajs, { type Admin } from 'kafkajs';
import type { Topic } from '../queue.js';
import type { Connector } from './connector.js';
import { isKafkaError, isUnknownTopic } from './errors.js';
import { Link } from './link.js';
import { topicProperties } from './topic-properties.js';

/** A topic under its full name on the broker. */
export type BrokerTopic = Pick<Topic<unknown>, 'name' | 'kind'>;

const REQUEST_PARTITIONS = 10;

const DEFAULT_REPLICAS = 3;
/** How long the brokers may take to learn of a new topic. */
const NEW_TOPIC_DELAY_MS = 3000;

/** A topic's offsets are kept under a consumer group of its own. */
export function groupOf(topicName: string): string {
  return `${topicName}-consumer`;
}

/** Creates and deletes topics. */
export class TopicAdmin {
  private readonly link: Link<Admin>;

  constructor(
    connector: Connector,
    private readonly settings: Settings,
  ) {
    this.link = new Link(connector, (kafka) => kafka.admin());
  }

  /** Of new topics: as set, or else three, or as many as a smaller cluster has brokers. */
  async replicationFactor(): Promise<number> {
    const { brokers } = await this.link.use((admin) => admin.describeCluster());
    const setting = this.settings.TB_QUEUE_KAFKA_REPLICATION_FACTOR;
    if (setting !== undefined) return setting;
    if (brokers.length >= DEFAULT_REPLICAS) return DEFAULT_REPLICAS;
    // Some brokers may be down, or not yet up.
    const intended = await this.offsetsReplicas(String(brokers[0]?.nodeId));
    return Math.min(DEFAULT_REPLICAS, Math.max(brokers.length, intended));
  }

  list(): Promise<string[]> {
    return this.link.use((admin) => admin.listTopics());
  }

  /** Does the work and, if that finds the topic missing, creates it and does the work again. */
  async withTopic<Result>(topic: BrokerTopic, work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      if (!isUnknownTopic(error)) throw error;
    }
    await this.create(topic);
    const deadline = performance.now() + NEW_TOPIC_DELAY_MS;
    const isTooNew = (error: unknown): boolean =>
      isUnknownTopic(error) ||
      isKafkaError(error, 'LEADER_NOT_AVAILABLE', 'NOT_LEADER_FOR_PARTITION');
    return retry(work, (error) => isTooNew(error) && performance.now() < deadline);
  }

  /** The broker drops their committed offsets too, and then their empty groups. */
  async delete(topicNames: readonly string[]): Promise<void> {
    if (topicNames.length === 0) return;
    await this.link
      .use((admin) => admin.deleteTopics({ topics: [...topicNames] }))
      .catch((error: unknown) => {
        if (!isUnknownTopic(error)) throw error;
      });
  }

  close(): void {
    this.link.close();
  }

  /** The copies that Kafka keeps of its own topic. Without that many brokers, it takes no commits. */
  private async offsetsReplicas(brokerId: string): Promise<number> {
    const resource = {
      type: kafkajs.ConfigResourceTypes.BROKER,
      name: brokerId,
      configNames: ['offsets.topic.replication.factor'],
    };
    try {
      const { resources } = await this.link.use((admin) =>
        admin.describeConfigs({ resources: [resource], includeSynonyms: false }),
      );
      return Number(resources[0]?.configEntries[0]?.configValue ?? 1);
    } catch (error) {
      if (isKafkaError(error, 'CLUSTER_AUTHORIZATION_FAILED')) return 1;
      throw error;
    }
  }

  private async create({ name, kind }: BrokerTopic): Promise<void> {
    const replicationFactor = await this.replicationFactor();
    const topic = {
      topic: name,
      numPartitions: kind === 'requests' ? REQUEST_PARTITIONS : 1,
      replicationFactor,
      configEntries: topicProperties(kind, replicationFactor, this.settings),
    };
    await this.link.use((admin) => admin.createTopics({ topics: [topic], waitForLeaders: false }));
  }
}
