import { Injectable } from '@nestjs/common';
import { deviceByToken, profileById, tenantById } from '@thornbill/messages';
import { Queue, serveRequests, TRANSPORT_API } from '@thornbill/queue';
import { Lifecycle, Logger, NestHost } from '@thornbill/runtime';
import { DEVICE_CALLS } from './device-calls.controller.js';

@Injectable()
export class TransportApiServer {
  constructor(host: NestHost, queue: Queue, lifecycle: Lifecycle, logger: Logger) {
    serveRequests({ host, queue, lifecycle, logger }, TRANSPORT_API, [
      deviceByToken,
      profileById,
      tenantById,
      ...DEVICE_CALLS,
    ]);
  }
}
