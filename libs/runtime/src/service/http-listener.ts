import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { toError } from '@thornbill/model';
import { IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Server } from 'node:tls';
import { Addresses } from '../addresses.js';
import type { CertificateFiles } from '../certificate-files.js';
import { Lifecycle } from '../lifecycle.js';
import { Outages } from '../outages.js';
import { sendBacklog } from '../send-backlog.js';
import { Settings } from '../settings/settings.js';
import { bindError } from '../startup-error.js';

const MAX_BODY_BYTES = 16 * 1024 * 1024;
const LARGE_RESPONSE_LENGTH = 256 * 1024;
const MAX_PATH_SEGMENT_LENGTH = 2048;
const REQUEST_TIMEOUT_MS = 300_000;
const PREFLIGHT_LIFE_SECONDS = 1800;

/**
 * Once a server listens for upgrades, Node gives it every request that offers one, and routes none.
 * Java's HTTP client offers `h2c` with each call, so only a WebSocket counts as an upgrade.
 */
class Request extends IncomingMessage {
  declare private offersUpgrade: boolean | null;

  get upgrade(): boolean {
    return this.offersUpgrade === true && this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(offersUpgrade: boolean) {
    this.offersUpgrade = offersUpgrade;
  }
}

export function createHttpAdapter(
  settings: Settings,
  certificate?: CertificateFiles,
): FastifyAdapter {
  const adapter = new FastifyAdapter({
    ...(certificate
      ? { https: { ...certificate.options, IncomingMessage: Request } }
      : { http: { IncomingMessage: Request } }),
    trustProxy: settings.THORNBILL_TRUSTED_PROXIES ?? false,
    bodyLimit: MAX_BODY_BYTES,
    requestTimeout: REQUEST_TIMEOUT_MS,
    routerOptions: { maxParamLength: MAX_PATH_SEGMENT_LENGTH, ignoreTrailingSlash: true },
  });
  adapter.getInstance().addHook('onSend', (_request, { raw }, payload, done) => {
    done();
    if (typeof payload === 'string' && payload.length > LARGE_RESPONSE_LENGTH) watchBacklog(raw);
  });
  const origins = settings.THORNBILL_CORS_ORIGINS;
  // Without credentials, since no call is authorised by a cookie.
  if (origins.length > 0) {
    adapter.enableCors({
      origin: origins,
      methods: ['GET', 'HEAD', 'POST', 'PUT', 'DELETE'],
      exposedHeaders: ['content-disposition', 'etag', 'retry-after'],
      maxAge: PREFLIGHT_LIFE_SECONDS,
    });
  }
  certificate?.changed.on((options) =>
    (adapter.getInstance().server as unknown as Server).setSecureContext(options),
  );
  return adapter;
}

function watchBacklog(response: ServerResponse): void {
  const receiver = {
    unsentBytes: () => response.writableLength,
    drop: () => void response.destroy(),
  };
  response.once('close', () => sendBacklog.forget(receiver));
  setImmediate(() => response.closed || sendBacklog.note(receiver));
}

/** Every service has an HTTP port, if only for its health. It opens last and closes first. */
export function addHttpListener(app: NestFastifyApplication): void {
  const { HTTP_BIND_ADDRESS: host, HTTP_BIND_PORT: port } = app.get(Settings);
  const lifecycle = app.get(Lifecycle);
  const outages = app.get(Outages);
  const fastify = app.getHttpAdapter().getInstance();

  fastify.get('/health/live', (_request, reply) => reply.send({ status: 'UP' }));
  fastify.get('/health/ready', (_request, reply) => {
    const { reason } = outages;
    return lifecycle.isReady && reason === undefined
      ? reply.send({ status: 'UP' })
      : reply.code(503).send({ status: 'DOWN', reason });
  });

  lifecycle.add('listeners', {
    async start() {
      await fastify.listen({ host, port, backlog: 4096 }).catch((error: unknown) => {
        throw bindError(toError(error), `${host}:${port}`, 'HTTP_BIND_ADDRESS and HTTP_BIND_PORT');
      });
      app.get(Addresses).add('http', fastify.server.address() as AddressInfo);
    },
    async stop() {
      // A kept-alive connection becomes idle only once its request is answered.
      const sweep = setInterval(() => fastify.server.closeIdleConnections(), 50);
      await fastify.close().finally(() => clearInterval(sweep));
    },
  });
}
