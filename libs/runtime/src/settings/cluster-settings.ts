import { z } from 'zod';
import { boundedInteger, choice, flag, integer, optionalText, port, text } from './fields.js';

export interface HostAndPort {
  readonly host: string;
  readonly port: number;
}

function addresses(fallback: string, description: string): z.ZodType<HostAndPort[]> {
  const error = 'must be host:port, or several with commas between them';
  return z
    .string()
    .regex(/^\s*[\w.-]+:\d{1,5}\s*(,\s*[\w.-]+:\d{1,5}\s*)*$/, error)
    .transform((list) =>
      list.split(',').map((address) => {
        const [host = '', port] = address.trim().split(':');
        return { host, port: Number(port) };
      }),
    )
    .refine((list) => list.every(({ port }) => port > 0 && port <= 65535), error)
    .prefault(fallback)
    .describe(description);
}

const authorities = (server: string): string =>
  `A PEM file of the authorities that sign ${server}'s certificates. Node's own if unset.`;
const IDENTITY = "A PEM file with this client's key and certificate.";

/** Another value would lose messages, or has a setting of its own. */
const FIXED_PROPERTIES = /^(retention\.(ms|bytes)|cleanup\.policy|min\.insync\.replicas)$/;
/** The same, but some providers let nobody set these, so they may be left out. */
const OMISSIBLE_PROPERTIES = /^(compression\.type|unclean\.leader\.election\.enable)$/;

const topicProperties = z
  .string()
  .regex(
    /^(\s*[\w.]+\s*:[^;]*(;\s*|$))+$/,
    'must be name:value, or several with semicolons between them',
  )
  .transform((list) =>
    Array.from(
      list.matchAll(/([\w.]+)\s*:([^;]*)/g),
      ([, name = '', value = '']) => [name, value.trim()] as const,
    ),
  )
  .refine(
    (entries) =>
      entries.every(
        ([name, value]) =>
          !FIXED_PROPERTIES.test(name) && !(value && OMISSIBLE_PROPERTIES.test(name)),
      ),
    'cannot set retention, cleanup.policy, min.insync.replicas, compression.type or unclean.leader.election.enable',
  )
  .transform((entries): Record<string, string> => Object.fromEntries(entries));

const kafkaSettings = {
  TB_KAFKA_SERVERS: addresses('localhost:9092', 'Kafka brokers, with commas between them.'),
  TB_QUEUE_PREFIX: z
    .string()
    .regex(/^[\w.-]{1,50}$/, 'must be up to 50 letters, digits, dots, hyphens and underscores')
    .optional()
    .describe('Goes, with a dot, before the name of every topic and consumer group.'),
  TB_QUEUE_KAFKA_REPLICATION_FACTOR: boundedInteger(1, 100)
    .optional()
    .describe('Copies of each new topic. If unset, 3, or one on each broker of a smaller cluster.'),
  THORNBILL_KAFKA_MIN_INSYNC_REPLICAS: boundedInteger(1, 100)
    .optional()
    .describe('Copies that hold a message before it is acknowledged. A majority if unset.'),
  THORNBILL_KAFKA_TOPIC_PROPERTIES: topicProperties
    .optional()
    .describe(
      'Properties of new topics, as `name:value;name:value`. An empty value leaves one to the broker.',
    ),
  THORNBILL_KAFKA_START_TIMEOUT_MS: integer(60_000, 'How long a start waits for Kafka.'),
  TB_KAFKA_SSL_ENABLED: flag(false, 'Connects to Kafka over TLS.'),
  TB_KAFKA_SSL_TRUSTSTORE_LOCATION: optionalText(authorities('Kafka')),
  TB_KAFKA_SSL_KEYSTORE_LOCATION: optionalText(IDENTITY),
  TB_KAFKA_SSL_KEY_PASSWORD: optionalText('The password of that key.'),
  TB_QUEUE_KAFKA_USE_CONFLUENT_CLOUD: flag(
    false,
    "Turns TLS on, and keeps new topics within Confluent Cloud's limits.",
  ),
  TB_QUEUE_KAFKA_CONFLUENT_SASL_MECHANISM: choice(
    ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'],
    'The SASL mechanism, on any Kafka.',
  ),
  TB_QUEUE_KAFKA_CONFLUENT_USERNAME: optionalText('The SASL user. SASL is off if unset.'),
  TB_QUEUE_KAFKA_CONFLUENT_PASSWORD: optionalText('The SASL password.'),
};

const zooKeeperSettings = {
  ZOOKEEPER_ENABLED: flag(false, 'Joins a cluster. When off, this process owns every partition.'),
  ZOOKEEPER_URL: text('localhost:2181', 'ZooKeeper servers, with commas between them.'),
  ZOOKEEPER_NODES_DIR: z
    .string()
    .regex(/^(\/[\w-][\w.-]*)+$/, 'must be a path such as /thornbill')
    .default('/thornbill')
    .describe('Where the services of one cluster register.'),
  ZOOKEEPER_SESSION_TIMEOUT_MS: integer(8000, 'How long a silent service keeps its partitions.', {
    min: 1000,
  }),
  ZOOKEEPER_RECALCULATE_DELAY_MS: integer(
    0,
    'How long the partitions of a service that left wait for its return.',
    { min: 0 },
  ),
  THORNBILL_ZOOKEEPER_START_TIMEOUT_MS: integer(60_000, 'How long a start waits for ZooKeeper.'),
  THORNBILL_ZOOKEEPER_USERNAME: optionalText(
    'Authenticates by digest, and closes new nodes to every other user.',
  ),
  THORNBILL_ZOOKEEPER_PASSWORD: optionalText("That user's password."),
  THORNBILL_ZOOKEEPER_SSL_ENABLED: flag(false, 'Connects to ZooKeeper over TLS.'),
  THORNBILL_ZOOKEEPER_SSL_TRUSTSTORE_LOCATION: optionalText(authorities('ZooKeeper')),
  THORNBILL_ZOOKEEPER_SSL_KEYSTORE_LOCATION: optionalText(IDENTITY),
};

const redisSettings = {
  REDIS_CONNECTION_TYPE: choice(['standalone', 'sentinel', 'cluster'], 'How Redis is deployed.'),
  REDIS_HOST: text('localhost', 'The host of a standalone Redis.'),
  REDIS_PORT: port(6379, 'Its port.'),
  REDIS_NODES: addresses('localhost:6379', 'Some nodes of a Redis cluster.'),
  REDIS_MAX_REDIRECTS: integer(12, 'Redirections that a command follows in a Redis cluster.'),
  REDIS_SENTINELS: addresses('localhost:26379', 'The sentinels.'),
  REDIS_MASTER: text('mymaster', 'The name under which the sentinels know the master.'),
  REDIS_SENTINEL_PASSWORD: optionalText("The sentinels' password."),
  REDIS_DB: integer(0, 'The database number. A Redis cluster has only 0.', { min: 0 }),
  REDIS_USERNAME: optionalText('The Redis user.'),
  REDIS_PASSWORD: optionalText('The Redis password.'),
  TB_REDIS_SSL_ENABLED: flag(false, 'Connects to Redis over TLS.'),
  TB_REDIS_SSL_PEM_CERT: optionalText(authorities('Redis')),
  TB_REDIS_SSL_PEM_KEY: optionalText(IDENTITY),
  TB_REDIS_SSL_PEM_KEY_PASSWORD: optionalText(
    'Despite its name, the PEM file of that key, if it has one of its own.',
  ),
};

export const clusterSettings = { ...kafkaSettings, ...zooKeeperSettings, ...redisSettings };
