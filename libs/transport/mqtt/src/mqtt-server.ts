import { Injectable } from '@nestjs/common';
import {
  Addresses,
  bindError,
  CertificateFiles,
  Jobs,
  Lifecycle,
  Logger,
  Settings,
  throttledWarning,
} from '@thornbill/runtime';
import { toRefusal, TransportService } from '@thornbill/transport-common';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import { MqttConnection, type MqttContext } from './mqtt-connection.js';
import { readProxyHeader } from './proxy-header.js';
import { startAedes } from './wire/aedes-wire.js';

const BACKLOG = 16_384;
const LONGEST_SWEEP_PAUSE_MS = 1000;

@Injectable()
export class MqttServer {
  private readonly servers: Server[] = [];
  private readonly connections = new Set<MqttConnection>();
  private readonly awaitingHeader = new Set<Socket>();
  private readonly certificate: CertificateFiles | undefined;
  private context: MqttContext | undefined;
  private sweep: NodeJS.Timeout | undefined;

  constructor(
    private readonly service: TransportService,
    private readonly settings: Settings,
    private readonly addresses: Addresses,
    private readonly logger: Logger,
    lifecycle: Lifecycle,
    jobs: Jobs,
  ) {
    if (!settings.MQTT_ENABLED) return;
    if (settings.MQTT_SSL_ENABLED)
      this.certificate = new CertificateFiles('MQTT_SSL', settings, jobs);
    lifecycle.add('listeners', { start: () => this.start(), stop: () => this.stop() });
  }

  private async start(): Promise<void> {
    const { service, settings, connections, certificate } = this;
    const context: MqttContext = {
      service,
      settings,
      broker: await startAedes(),
      onClosed: (connection) => connections.delete(connection),
    };
    this.context = context;
    try {
      await this.listen('MQTT', (socket, address) => new MqttConnection(socket, address, context));
      if (certificate !== undefined)
        await this.listen(
          'MQTT_SSL',
          (socket, address) => new MqttConnection(secured(socket, certificate), address, context),
        );
    } catch (error) {
      await this.stop();
      throw error;
    }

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

  private async listen(
    prefix: 'MQTT' | 'MQTT_SSL',
    connect: (socket: Socket, address: string | undefined) => MqttConnection,
  ): Promise<void> {
    const [host, port] = [
      this.settings[`${prefix}_BIND_ADDRESS`],
      this.settings[`${prefix}_BIND_PORT`],
    ];
    // Half-open, so that a client that has sent its last byte still gets its acknowledgements.
    const server = createServer({ noDelay: true, allowHalfOpen: true }, (socket) =>
      this.findAddress(socket, (address) => this.connections.add(connect(socket, address))),
    );
    await once(server.listen({ host, port, backlog: BACKLOG }), 'listening').catch(
      (error: unknown) => {
        throw bindError(
          error as Error,
          `${host}:${port}`,
          `${prefix}_BIND_ADDRESS and ${prefix}_BIND_PORT`,
        );
      },
    );
    this.servers.push(server);
    const warn = throttledWarning(this.logger);
    server.on('error', (err) => warn({ err }, 'Cannot accept an MQTT connection'));
    this.addresses.add(prefix === 'MQTT' ? 'mqtt' : 'mqtts', server.address() as AddressInfo);
  }

  private findAddress(socket: Socket, use: (address: string | undefined) => void): void {
    const { remoteAddress } = socket;
    if (!this.settings.MQTT_PROXY_PROTOCOL_ENABLED) {
      use(remoteAddress);
      return;
    }
    this.awaitingHeader.add(socket.on('error', () => undefined));
    void readProxyHeader(socket, this.settings.THORNBILL_MQTT_CONNECT_TIMEOUT_MS)
      .then(
        (address) => use(address ?? remoteAddress),
        (error: unknown) => {
          this.service.refusals.record('mqtt', toRefusal(error), remoteAddress);
          socket.destroy();
        },
      )
      .finally(() => this.awaitingHeader.delete(socket));
  }

  private async stop(): Promise<void> {
    clearInterval(this.sweep);
    const closed = this.servers.map((server) => once(server.close(), 'close'));
    for (const socket of this.awaitingHeader) socket.destroy();
    for (const connection of this.connections) connection.close('stopping');
    await Promise.all(closed);
    this.context?.broker.close();
  }
}

/** A device's certificate is asked for, not demanded. It is trusted for being stored, not for its issuer. */
function secured(socket: Socket, { context: secureContext }: CertificateFiles): TLSSocket {
  const options = { isServer: true, secureContext, requestCert: true, rejectUnauthorized: false };
  return new TLSSocket(socket, options);
}
