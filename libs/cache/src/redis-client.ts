import type { Settings } from '@thornbill/runtime';
import { Cluster, Redis, type RedisOptions } from 'ioredis';
import { redisTls } from './redis-tls.js';

const COMMAND_TIMEOUT_MS = 500;
const SILENCE_TIMEOUT_MS = 3000;

interface Address {
  readonly host: string;
  readonly port: number;
}

/** Private in ioredis's typings. */
interface SentinelConnector {
  connectToSentinel(sentinel: Address, options?: RedisOptions): unknown;
}

const reconnectPauseMs = (attempt: number): number => Math.min(attempt * 100, 1000);

/** A client that fails a command at once, rather than hold or repeat it, and reconnects for ever. */
export function createRedisClient(settings: Settings): Redis | Cluster {
  const server = {
    username: settings.REDIS_USERNAME,
    password: settings.REDIS_PASSWORD,
    connectTimeout: SILENCE_TIMEOUT_MS,
    socketTimeout: SILENCE_TIMEOUT_MS,
    commandTimeout: COMMAND_TIMEOUT_MS,
    maxRetriesPerRequest: 0,
    autoResendUnfulfilledCommands: false,
  };
  const single = {
    ...server,
    db: settings.REDIS_DB,
    enableOfflineQueue: false,
    retryStrategy: reconnectPauseMs,
  };
  switch (settings.REDIS_CONNECTION_TYPE) {
    case 'standalone': {
      const address = { host: settings.REDIS_HOST, port: settings.REDIS_PORT };
      return new Redis({ ...single, ...address, tls: redisTls(settings, [address])?.(address) });
    }
    case 'sentinel':
      return throughSentinels(settings, single);
    case 'cluster':
      return toCluster(settings, server);
  }
}

function throughSentinels(settings: Settings, options: RedisOptions): Redis {
  const tlsFor = redisTls(settings, settings.REDIS_SENTINELS);
  const client = new Redis({
    ...options,
    name: settings.REDIS_MASTER,
    sentinels: settings.REDIS_SENTINELS,
    sentinelPassword: settings.REDIS_SENTINEL_PASSWORD,
    sentinelCommandTimeout: SILENCE_TIMEOUT_MS,
    sentinelRetryStrategy: reconnectPauseMs,
    failoverDetector: true,
    lazyConnect: true,
    ...(tlsFor && {
      enableTLSForSentinelMode: true,
      tls: {},
      // The master's address goes to `tls.connect` as it is.
      natMap: (key: string) => ({ ...addressOf(key), ...tlsFor(addressOf(key)) }),
    }),
  });
  // The option `sentinelTLS` would be the same for every sentinel.
  const { connector } = client as unknown as { connector: SentinelConnector };
  const connect = connector.connectToSentinel.bind(connector);
  connector.connectToSentinel = (sentinel, extra) =>
    connect(sentinel, { ...extra, tls: tlsFor?.(sentinel) });
  // A failure is also an event.
  client.connect().catch(() => undefined);
  return client;
}

function toCluster(settings: Settings, redisOptions: RedisOptions): Cluster {
  const tlsFor = redisTls(settings, settings.REDIS_NODES);
  const nodeAt = (address: Address): Address & Pick<RedisOptions, 'tls'> => ({
    ...address,
    tls: tlsFor?.(address),
  });
  return new Cluster(settings.REDIS_NODES.map(nodeAt), {
    redisOptions,
    natMap: (key) => nodeAt(addressOf(key)),
    enableOfflineQueue: false,
    maxRedirections: settings.REDIS_MAX_REDIRECTS,
    clusterRetryStrategy: reconnectPauseMs,
  });
}

function addressOf(key: string): Address {
  const colon = key.lastIndexOf(':');
  return { host: key.slice(0, colon), port: Number(key.slice(colon + 1)) };
}
