import type { Call } from '@thornbill/messages';
import { type Lifecycle, type Logger, type NestHost, throttledWarning } from '@thornbill/runtime';
import type { Queue } from '../queue.js';
import { QueueServer } from './queue-server.js';

interface Host {
  readonly host: NestHost;
  readonly queue: Queue;
  readonly lifecycle: Lifecycle;
  readonly logger: Logger;
}

/** Connects the process's `@MessagePattern` handlers for these calls to an API's request topic. */
export function serveRequests(
  { host, queue, lifecycle, logger }: Host,
  api: string,
  calls: readonly Call<unknown, unknown>[],
): void {
  const strategy = new QueueServer(queue, api, calls, throttledWarning(logger));
  host.extend((app) => {
    // It does not inherit the application's configuration, and so none of the HTTP guards.
    const microservice = app.connectMicroservice({ strategy });
    lifecycle.add('services', { start: () => microservice.listen(), stop: () => strategy.close() });
  });
}
