import { clientTlsContext, type Settings } from '@thornbill/runtime';
import kafkajs, { type Cluster, type Kafka, type KafkaConfig } from 'kafkajs';
import { connect, isIP, type Socket } from 'node:net';
import { type ConnectionOptions, connect as connectTls } from 'node:tls';
import { mendKafkajs } from './mend-kafkajs.js';

mendKafkajs();

const CONNECT_TIMEOUT_MS = 3000;
const KEEP_ALIVE_MS = 60_000;
const MECHANISMS = {
  PLAIN: 'plain',
  'SCRAM-SHA-256': 'scram-sha-256',
  'SCRAM-SHA-512': 'scram-sha-512',
} as const;

export interface Connection {
  readonly kafka: Kafka;
  /** Cuts every socket at once. kafkajs's own `disconnect` waits for pending requests. */
  destroy(): void;
}

/** Makes kafkajs clients that never retry: whoever uses one replaces it after a failure. */
export class Connector {
  private readonly brokers: string[];
  private readonly tls: ConnectionOptions | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly clientId: string,
  ) {
    this.brokers = settings.TB_KAFKA_SERVERS.map(({ host, port }) => `${host}:${port}`);
    this.tls = tlsOptions(settings);
  }

  open(overrides: Partial<KafkaConfig> = {}): Connection {
    const sockets = new Set<Socket>();
    let isDestroyed = false;
    // A client tries only its first address, so each client starts from the next.
    this.brokers.push(...this.brokers.splice(0, 1));
    const kafka = new kafkajs.Kafka({
      clientId: this.clientId,
      brokers: [...this.brokers],
      sasl: saslOptions(this.settings),
      connectionTimeout: CONNECT_TIMEOUT_MS,
      // It polls ten times a second for each connection. Our callers have deadlines of their own.
      enforceRequestTimeout: false,
      retry: { retries: 0 },
      // Every failure also reaches a caller, which logs it.
      logLevel: kafkajs.logLevel.NOTHING,
      socketFactory: ({ host, port, onConnect }) => {
        if (isDestroyed) throw new Error('The client is closed');
        const socket = this.connect(host, port, onConnect);
        sockets.add(socket);
        return socket.once('close', () => sockets.delete(socket));
      },
      ...overrides,
    });
    const destroy = (): void => {
      isDestroyed = true;
      for (const socket of sockets) socket.destroy(new Error('The client is closed'));
    };
    return { kafka, destroy };
  }

  private connect(host: string, port: number, onConnect: () => void): Socket {
    const servername = isIP(host) ? undefined : host;
    const socket = this.tls
      ? connectTls({ host, port, servername, ...this.tls }, onConnect)
      : connect({ host, port }, onConnect);
    return socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE_MS);
  }
}

/**
 * kafkajs's layer below consumer groups, which can fetch and commit without joining one. The
 * library hands it out only to partition assigners.
 */
export function clusterOf(kafka: Kafka): Cluster {
  let found: Cluster | undefined;
  kafka.consumer({
    groupId: 'never-joined',
    allowAutoTopicCreation: false,
    readUncommitted: true,
    partitionAssigners: [
      (context) => {
        found = context.cluster;
        return kafkajs.PartitionAssigners.roundRobin(context);
      },
    ],
  });
  if (found === undefined) throw new Error('kafkajs did not create its assigners');
  return found;
}

function tlsOptions(settings: Settings): ConnectionOptions | undefined {
  if (!settings.TB_KAFKA_SSL_ENABLED && !settings.TB_QUEUE_KAFKA_USE_CONFLUENT_CLOUD)
    return undefined;
  const secureContext = clientTlsContext(settings, {
    authorities: 'TB_KAFKA_SSL_TRUSTSTORE_LOCATION',
    certificate: 'TB_KAFKA_SSL_KEYSTORE_LOCATION',
    passphrase: 'TB_KAFKA_SSL_KEY_PASSWORD',
  });
  return { secureContext };
}

function saslOptions(settings: Settings): KafkaConfig['sasl'] {
  const username = settings.TB_QUEUE_KAFKA_CONFLUENT_USERNAME;
  if (username === undefined) return undefined;
  const mechanism = MECHANISMS[settings.TB_QUEUE_KAFKA_CONFLUENT_SASL_MECHANISM];
  const password = settings.TB_QUEUE_KAFKA_CONFLUENT_PASSWORD ?? '';
  return { mechanism, username, password } as KafkaConfig['sasl'];
}
