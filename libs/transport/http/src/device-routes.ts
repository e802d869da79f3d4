import { Injectable } from '@nestjs/common';
import { NestHost, Settings } from '@thornbill/runtime';
import {
  type Device,
  payloadTooLarge,
  Refusal,
  type RefusalReason,
  toRefusal,
  TransportService,
  type UploadKind,
} from '@thornbill/transport-common';
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';

interface DeviceRoute {
  Params: { token: string };
  Body: Buffer | undefined;
}

const STATUS: Partial<Record<RefusalReason, number>> = {
  badToken: 401,
  tooLarge: 413,
  quotaSpent: 429,
  busy: 503,
  unavailable: 503,
};
const DEVICE = 'device';
const EMPTY = Buffer.alloc(0);

/** The HTTP device API, as a Fastify plugin whose parser and hooks reach no other route. */
@Injectable()
export class DeviceRoutes {
  constructor(
    private readonly service: TransportService,
    private readonly settings: Settings,
    host: NestHost,
  ) {
    if (!settings.HTTP_ENABLED) return;
    host.extend(async (app) => {
      // Nest brings its own copy of Fastify, whose types differ from ours only in where they live.
      const fastify = app.getHttpAdapter().getInstance() as unknown as FastifyInstance;
      await fastify.register(
        (plugin, _options, done) => {
          this.addTo(plugin);
          done();
        },
        { prefix: '/api/v1/:token' },
      );
    });
  }

  private addTo(plugin: FastifyInstance): void {
    plugin.decorateRequest(DEVICE, undefined);
    plugin.removeAllContentTypeParsers();
    plugin.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) =>
      done(null, body),
    );
    plugin.setErrorHandler<FastifyError>((error, _request, reply) =>
      this.refuse(reply, this.refusalOf(error)),
    );
    // Before the body is read, so that neither a stranger nor a busy server buffers one.
    plugin.addHook<DeviceRoute>('onRequest', (request, reply, next) => {
      // Fastify would refuse a type that it cannot parse. Every body here is JSON.
      delete request.raw.headers['content-type'];
      void this.service.authenticator.authenticate('http', request.params.token).then((device) => {
        if (device instanceof Refusal) {
          this.refuse(reply, device);
          return;
        }
        request.setDecorator(DEVICE, device);
        next(this.service.admission.refusalFor(device));
      });
    });

    const options = { bodyLimit: this.settings.THORNBILL_MAX_UPLOAD_BYTES };
    for (const kind of ['telemetry', 'attributes'] as const) {
      plugin.post<DeviceRoute>(`/${kind}`, options, (request, reply) =>
        this.upload(kind, request, reply),
      );
    }
  }

  private upload(
    kind: UploadKind,
    request: FastifyRequest<DeviceRoute>,
    reply: FastifyReply,
  ): void {
    this.service.uploads.offer(
      request.getDecorator<Device>(DEVICE),
      { protocol: 'http', kind, payload: request.body ?? EMPTY },
      { settle: (refusal) => (refusal ? this.refuse(reply, refusal) : void reply.send()) },
    );
  }

  private refusalOf(error: FastifyError): Refusal {
    const { statusCode = 500 } = error;
    if (statusCode === 413) return payloadTooLarge(this.settings.THORNBILL_MAX_UPLOAD_BYTES);
    return statusCode < 500 ? new Refusal('malformed', error.message) : toRefusal(error);
  }

  private refuse(reply: FastifyReply, refusal: Refusal): void {
    const { request } = reply;
    const device = request.getDecorator<Device | undefined>(DEVICE);
    this.service.refusals.record('http', refusal, request.ip, device);
    const status = STATUS[refusal.reason] ?? 400;
    if (status === 503) void reply.header('retry-after', '1');
    // ThingsBoard's clients get this one as a JSON string.
    if (status === 413) void reply.code(413).type('application/json').send(`"${refusal.message}"`);
    else void reply.code(status).type('text/plain; charset=utf-8').send(refusal.message);
  }
}
