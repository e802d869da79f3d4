import { Injectable } from '@nestjs/common';
import { deviceByToken, profileById, tenantById } from '@thornbill/messages';
import { Queue, QueueServer, TRANSPORT_API } from '@thornbill/queue';
import { Lifecycle, Logger, NestHost, throttledWarning } from '@thornbill/runtime';
import { DEVICE_CALLS } from './device-calls.controller.js';

@Injectable()
export class TransportApiServer {
  constructor(host: NestHost, queue: Queue, lifecycle: Lifecycle, logger: Logger) {
    const calls = [deviceByToken, profileById, tenantById, ...DEVICE_CALLS];
    const strategy = new QueueServer(queue, TRANSPORT_API, calls, throttledWarning(logger));
    host.extend((app) => {
      // It does not inherit the application's configuration, and so none of the HTTP guards.
      const microservice = app.connectMicroservice({ strategy });
      lifecycle.add('services', {
        start: () => microservice.listen(),
        stop: () => strategy.close(),
      });
    });
  }
}
