import { clientTlsContext, type Settings } from '@thornbill/runtime';
import { Cluster, Redis } from 'ioredis';

const COMMAND_TIMEOUT_MS = 500;
const SILENCE_TIMEOUT_MS = 3000;
const TLS_FILES = {
  authorities: 'TB_REDIS_SSL_PEM_CERT',
  certificate: 'TB_REDIS_SSL_PEM_KEY',
  key: 'TB_REDIS_SSL_PEM_KEY_PASSWORD',
} as const;

const reconnectPauseMs = (attempt: number): number => Math.min(attempt * 100, 1000);

/** A client that fails a command at once, rather than hold or repeat it, and reconnects for ever. */
export function createRedisClient(settings: Settings): Redis | Cluster {
  const tls = settings.TB_REDIS_SSL_ENABLED
    ? { secureContext: clientTlsContext(settings, TLS_FILES) }
    : undefined;
  const server = {
    username: settings.REDIS_USERNAME,
    password: settings.REDIS_PASSWORD,
    tls,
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
    case 'standalone':
      return new Redis({ ...single, host: settings.REDIS_HOST, port: settings.REDIS_PORT });
    case 'sentinel':
      return new Redis({
        ...single,
        name: settings.REDIS_MASTER,
        sentinels: settings.REDIS_SENTINELS,
        sentinelPassword: settings.REDIS_SENTINEL_PASSWORD,
        sentinelCommandTimeout: SILENCE_TIMEOUT_MS,
        sentinelRetryStrategy: reconnectPauseMs,
        sentinelTLS: tls,
        enableTLSForSentinelMode: tls !== undefined,
        failoverDetector: true,
      });
    case 'cluster':
      return new Cluster(settings.REDIS_NODES, {
        redisOptions: server,
        enableOfflineQueue: false,
        maxRedirections: settings.REDIS_MAX_REDIRECTS,
        clusterRetryStrategy: reconnectPauseMs,
      });
  }
}
