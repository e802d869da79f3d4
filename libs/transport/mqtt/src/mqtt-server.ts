import { Injectable } from '@nestjs/common';
import {
  Addresses,
  bindError,
  Lifecycle,
  Logger,
  Settings,
  throttledWarning,
} from '@thornbill/runtime';
import { TransportService } from '@thornbill/transport-common';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { sessionLimits } from './device-topics.js';
import { MAX_IN_FLIGHT, MqttConnection, type MqttContext } from './mqtt-connection.js';
import { startAedes } from './wire/aedes-wire.js';

const BACKLOG = 16_384;
const LONGEST_SWEEP_PAUSE_MS = 1000;

@Injectable()
export class MqttServer {
  // Half-open, so that a client that has sent its last byte still gets its acknowledgements.
  private readonly server = createServer({ noDelay: true, allowHalfOpen: true });
  private readonly connections = new Set<MqttConnection>();
  private context: MqttContext | undefined;
  private sweep: NodeJS.Timeout | undefined;

  constructor(
    private readonly service: TransportService,
    private readonly settings: Settings,
    private readonly addresses: Addresses,
    private readonly logger: Logger,
    lifecycle: Lifecycle,
  ) {
    if (!settings.MQTT_ENABLED) return;
    lifecycle.add('listeners', { start: () => this.start(), stop: () => this.stop() });
  }

  private async start(): Promise<void> {
    const { server, service, settings, connections } = this;
    const { MQTT_BIND_ADDRESS: host, MQTT_BIND_PORT: port } = settings;
    const context: MqttContext = {
      service,
      settings,
      broker: await startAedes(),
      limits: sessionLimits(settings.NETTY_MAX_PAYLOAD_SIZE, MAX_IN_FLIGHT),
      onClosed: (connection) => connections.delete(connection),
    };
    this.context = context;
    server.on('connection', (socket) => connections.add(new MqttConnection(socket, context)));

    await once(server.listen({ host, port, backlog: BACKLOG }), 'listening').catch(
      (error: unknown) => {
        context.broker.close();
        throw bindError(error as Error, `${host}:${port}`, 'MQTT_BIND_ADDRESS and MQTT_BIND_PORT');
      },
    );
    const warn = throttledWarning(this.logger);
    server.on('error', (err) => warn({ err }, 'Cannot accept an MQTT connection'));
    this.addresses.add('mqtt', server.address() as AddressInfo);

    const pauseMs = Math.min(
      LONGEST_SWEEP_PAUSE_MS,
      settings.THORNBILL_MQTT_CONNECT_TIMEOUT_MS / 4,
      settings.TB_TRANSPORT_SESSIONS_INACTIVITY_TIMEOUT / 4,
    );
    this.sweep = setInterval(() => {
      const now = performance.now();
      for (const connection of connections) connection.closeIfSilent(now);
    }, pauseMs);
  }

  private async stop(): Promise<void> {
    clearInterval(this.sweep);
    const closed = once(this.server.close(), 'close');
    for (const connection of this.connections) connection.close('stopping');
    await closed;
    this.context?.broker.close();
  }
}
