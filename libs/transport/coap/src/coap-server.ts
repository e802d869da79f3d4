import { Injectable } from '@nestjs/common';
import {
  Addresses,
  bindError,
  Lifecycle,
  type Log,
  Logger,
  Settings,
  Signal,
  throttledWarning,
} from '@thornbill/runtime';
import { Refusal, TransportService } from '@thornbill/transport-common';
import { createServer, type IncomingMessage, OutgoingMessage } from 'coap';
import type { ParsedPacket } from 'coap-packet';
import { createSocket, type RemoteInfo } from 'node:dgram';
import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import { type CoapRequest, POST, toRequest } from './coap-request.js';
import { DatagramGate } from './datagram-gate.js';
import { DeviceResources } from './device-resources.js';
import { Notifier } from './notifier.js';
import { BadOption } from './routes.js';

/** A response that takes longer follows an empty ACK. */
const PIGGYBACK_MS = 500;
/** The server keeps a timer with each response of a few bytes, so this is some thousands of them. */
const RESPONSE_CACHE_BYTES = 64 * 1024;
const RECEIVE_BUFFER_BYTES = 4 * 1024 * 1024;

/** The `coap` server piggybacks responses, or sends them separately until they are acknowledged. */
@Injectable()
export class CoapServer {
  private readonly server = createServer(
    { piggybackReplyMs: PIGGYBACK_MS, cacheSize: RESPONSE_CACHE_BYTES },
    (message, response) => this.serve(message, response),
  );
  private readonly requests = new WeakMap<object, CoapRequest>();
  private readonly responded = new Signal();
  private readonly warn: Log;
  private unanswered = 0;
  private gate: DatagramGate | undefined;

  constructor(
    private readonly resources: DeviceResources,
    private readonly notifier: Notifier,
    private readonly service: TransportService,
    private readonly settings: Settings,
    private readonly addresses: Addresses,
    logger: Logger,
    lifecycle: Lifecycle,
  ) {
    this.warn = throttledWarning(logger);
    if (!settings.COAP_ENABLED) return;
    lifecycle.add('listeners', { start: () => this.start(), stop: () => this.stop() });
  }

  private async start(): Promise<void> {
    const { COAP_BIND_ADDRESS: host, COAP_BIND_PORT: port } = this.settings;
    const type = isIPv6(host) ? 'udp6' : 'udp4';
    const socket = createSocket({ type, recvBufferSize: RECEIVE_BUFFER_BYTES });
    const listening = once(socket, 'listening');
    socket.bind(port, host);
    await listening.catch((error: unknown) => {
      socket.close();
      throw bindError(error as Error, `${host}:${port}`, 'COAP_BIND_ADDRESS and COAP_BIND_PORT');
    });
    socket.on('error', (err) => this.warn({ err }, 'The CoAP socket failed'));
    this.gate = new DatagramGate(socket, {
      onPacket: (packet, sender) => this.handle(packet, sender),
      onMalformed: (cause, { address }) =>
        this.service.refusals.record('coap', new Refusal('malformed', cause), address),
    });
    this.notifier.gate = this.gate;
    this.server.listen(this.gate);
    this.addresses.add('coap', socket.address());
  }

  private async stop(): Promise<void> {
    this.gate?.refuseNewRequests();
    this.resources.endWaiting();
    await this.responded.until(() => this.unanswered === 0);
    await this.gate?.close();
    this.server.close();
  }

  /** The server sees a POST without options, so that it joins no blocks and refuses nothing itself. */
  private handle(packet: ParsedPacket, sender: RemoteInfo): void {
    if (packet.ack && this.notifier.take(packet, sender)) return;
    const bare = { ...packet, code: packet.ack ? packet.code : POST, options: [] };
    const request = toRequest(packet, sender);
    if (request.unsupportedOption !== undefined && !request.isConfirmable) {
      // RFC 7252 §5.4.1 allows it no response.
      const refusal = new BadOption(request.unsupportedOption);
      this.service.refusals.record('coap', refusal, sender.address);
      this.gate?.reset(packet.messageId, sender);
      return;
    }
    this.requests.set(sender, request);
    this.server._handle(bare, sender);
  }

  private serve({ rsinfo }: IncomingMessage, response: OutgoingMessage): void {
    const request = this.requests.get(rsinfo);
    if (request === undefined) return;
    this.unanswered++;
    response.on('error', (err: unknown) => this.warn({ err }, 'A CoAP response was not delivered'));
    this.resources.serve(request, ({ code, options = {}, payload }) => {
      response.code = code;
      for (const [name, value] of Object.entries(options)) response.setOption(name, value);
      // Its own `end` would cut a full block into blocks again.
      OutgoingMessage.prototype.end.call(response, payload?.length ? payload : undefined);
      this.unanswered--;
      this.responded.emit();
    });
  }
}
