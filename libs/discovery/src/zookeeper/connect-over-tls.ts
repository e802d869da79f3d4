import { clientTlsContext, type Settings } from '@thornbill/runtime';
import { isIP, type Socket } from 'node:net';
import { connect, type SecureContext } from 'node:tls';
import type { Client } from 'node-zookeeper-client';

export interface ConnectionManager {
  socket?: Socket | undefined;
  pendingBuffer: Buffer | null;
  readonly servers: readonly { host: string }[];
  readonly nextServerIndex: number;
}

export function connectionManagerOf(client: Client): ConnectionManager {
  return (client as unknown as { connectionManager: ConnectionManager }).connectionManager;
}

export function tlsContextOf(settings: Settings): SecureContext | undefined {
  if (!settings.THORNBILL_ZOOKEEPER_SSL_ENABLED) return undefined;
  return clientTlsContext(settings, {
    authorities: 'THORNBILL_ZOOKEEPER_SSL_TRUSTSTORE_LOCATION',
    certificate: 'THORNBILL_ZOOKEEPER_SSL_KEYSTORE_LOCATION',
  });
}

/** The library knows no TLS. It stores each new socket before it uses it, which is where we wrap it. */
export function connectOverTls(client: Client, secureContext: SecureContext): void {
  const manager = connectionManagerOf(client);
  let secured: Socket | undefined;
  Object.defineProperty(manager, 'socket', {
    get: () => secured,
    set(socket: Socket | null) {
      const host = manager.servers[manager.nextServerIndex]?.host ?? '';
      const servername = isIP(host) ? undefined : host;
      secured = socket ? connect({ socket, host, servername, secureContext }) : undefined;
    },
  });
}
