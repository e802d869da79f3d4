import { Injectable } from '@nestjs/common';
import { toError } from '@thornbill/model';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { collectDefaultMetrics } from 'prom-client';
import { Addresses } from './addresses.js';
import { Lifecycle } from './lifecycle.js';
import { Metrics } from './metrics.js';
import { Outages } from './outages.js';
import { Settings } from './settings/settings.js';
import { bindError } from './startup-error.js';

/** Sampling the event loop more often would wake an idle process a hundred times a second. */
const EVENT_LOOP_SAMPLE_MS = 50;

/** Serves `/metrics` on a port of its own, so that it is never on the public one. */
@Injectable()
export class MetricsServer {
  private readonly server = createServer((request, response) => {
    if (request.url?.split('?')[0] === '/metrics') this.scrape(response);
    else response.writeHead(404).end();
  });

  constructor(
    { THORNBILL_METRICS_PORT: port, HTTP_BIND_ADDRESS: host }: Settings,
    lifecycle: Lifecycle,
    private readonly addresses: Addresses,
    private readonly metrics: Metrics,
    outages: Outages,
  ) {
    if (port === undefined) return;
    metrics.gauge('outage', '1 while a write waits for the database or the broker.', [], () => [
      [{}, Number(outages.isOngoing)],
    ]);
    lifecycle.add('connections', {
      start: () => this.listen(host, port),
      stop: () => this.server.close(),
    });
  }

  private async listen(host: string, port: number): Promise<void> {
    collectDefaultMetrics({
      register: this.metrics.registry,
      eventLoopMonitoringPrecision: EVENT_LOOP_SAMPLE_MS,
    });
    await once(this.server.listen(port, host), 'listening').catch((error: unknown) => {
      throw bindError(toError(error), `${host}:${port}`, 'THORNBILL_METRICS_PORT');
    });
    this.addresses.add('metrics', this.server.address() as AddressInfo);
  }

  private scrape(response: ServerResponse): void {
    const { registry } = this.metrics;
    registry.metrics().then(
      (text) => response.writeHead(200, { 'content-type': registry.contentType }).end(text),
      (error: unknown) => response.writeHead(500).end(toError(error).message),
    );
  }
}
