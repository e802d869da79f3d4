import { Injectable } from '@nestjs/common';
import type { EntityChanged } from '@thornbill/messages';
import { NULL_ID, type Uuid } from '@thornbill/model';
import { ServiceBus } from '@thornbill/queue';
import { Jobs, Metrics, NestHost } from '@thornbill/runtime';
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { ENDPOINTS } from './envelopes.js';
import { CloseCode } from './protocol.js';
import { SocketSession } from './session.js';
import { SocketServices } from './socket-services.js';

/** 32,768 characters of up to three bytes. */
const MAX_MESSAGE_BYTES = 3 * 32_768;
const PING_PERIOD_MS = 10_000;
const RECHECK_PERIOD_MS = 60_000;
const CLOSE_GRACE_MS = 1000;

/** Serves WebSockets on the REST API's port, and tells sessions of the changes that concern them. */
@Injectable()
export class SocketServer {
  private readonly server = new WebSocketServer({ noServer: true, maxPayload: MAX_MESSAGE_BYTES });
  private readonly sessions = new Set<SocketSession>();
  private readonly byTenant = new Map<Uuid, Set<SocketSession>>();

  constructor(
    private readonly services: SocketServices,
    host: NestHost,
    bus: ServiceBus,
    jobs: Jobs,
    metrics: Metrics,
  ) {
    host.extend((app) => {
      const fastify = app.getHttpAdapter().getInstance();
      fastify.server.on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) =>
        this.upgrade(request, socket, head),
      );
      fastify.addHook('preClose', (done) => {
        this.closeAll();
        done();
      });
    });
    bus.on('entityChanged', (change) => this.follow(change));
    bus.missed.on(() => {
      for (const session of this.sessions) session.onAlarmsChanged();
      void recheck(this.sessions);
    });
    jobs.add({
      name: 'WebSocket pings',
      periodMs: PING_PERIOD_MS,
      scope: 'process',
      run: () => {
        for (const { connection } of this.sessions) connection.ping();
      },
    });
    jobs.add({
      name: 'WebSocket tokens',
      periodMs: RECHECK_PERIOD_MS,
      scope: 'process',
      run: () => recheck(this.sessions),
    });
    metrics.gauge('websocket_sessions', 'Open WebSocket connections.', [], () => [
      [{}, this.sessions.size],
    ]);
  }

  private upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    const [path = '', query] = (request.url ?? '').split('?');
    const read = ENDPOINTS.get(path.replace(/\/$/, ''));
    if (read === undefined) {
      socket.on('error', () => undefined);
      socket.end('HTTP/1.1 404 Not Found\r\nConnection: close\r\nContent-Length: 0\r\n\r\n', () =>
        socket.destroy(),
      );
      return;
    }
    const parameters = new URLSearchParams(query);
    const token = parameters.get('token') ?? parameters.get('apiKey');
    this.server.handleUpgrade(request, socket, head, (webSocket) =>
      this.add(new SocketSession(webSocket, read, token, this.services)),
    );
  }

  private add(session: SocketSession): void {
    this.sessions.add(session);
    session.closed.on(() => this.sessions.delete(session));
    session.authenticated.on((user) => {
      const tenantId = user.tenantId ?? NULL_ID;
      const fellows = this.byTenant.get(tenantId) ?? new Set<SocketSession>();
      this.byTenant.set(tenantId, fellows.add(session));
      session.closed.on(() => {
        if (fellows.delete(session) && fellows.size === 0) this.byTenant.delete(tenantId);
      });
    });
  }

  private follow({ tenantId, entityId: { entityType, id } }: EntityChanged): void {
    const sessions = this.byTenant.get(tenantId) ?? [];
    if (entityType === 'ALARM') for (const session of sessions) session.onAlarmsChanged();
    if (entityType === 'DASHBOARD') for (const session of sessions) session.onDashboardsChanged();
    if (entityType === 'API_KEY') void recheck([...sessions].filter(({ hasApiKey }) => hasApiKey));
    if (entityType === 'TENANT_PROFILE') void recheck(this.sessions);
    if (entityType === 'USER' || entityType === 'CUSTOMER' || entityType === 'TENANT')
      void recheck(
        [...sessions].filter(({ user }) =>
          [user?.id, user?.customerId, user?.tenantId].includes(id),
        ),
      );
  }

  private closeAll(): void {
    this.server.close();
    for (const { connection } of this.sessions)
      connection.close(CloseCode.goingAway, 'The server is stopping');
    setTimeout(
      () => this.server.clients.forEach((client) => client.terminate()),
      CLOSE_GRACE_MS,
    ).unref();
  }
}

/** One at a time, to leave the database to others. */
async function recheck(sessions: Iterable<SocketSession>): Promise<void> {
  for (const session of [...sessions]) await session.recheck();
}
