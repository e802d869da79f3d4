import { toError } from '@thornbill/model';
import { Signal } from '@thornbill/runtime';
import { generate, parse, type ParsedPacket } from 'coap-packet';
import { LRUCache } from 'lru-cache';
import type { RemoteInfo, Socket } from 'node:dgram';
import { EventEmitter } from 'node:events';
import { crc32 } from 'node:zlib';

/** RFC 7252 §4.8.2. */
const EXCHANGE_LIFETIME_MS = 247_000;
const MAX_EXCHANGES = 100_000;
const MAX_TOKEN_BYTES = 8;
const HEADER_BYTES = 4;
/** The upper half of the first byte: version 1 and the message type. */
const CONFIRMABLE = 0x4;
const ACKNOWLEDGEMENT = 0x6;

interface Exchange {
  readonly checksum: number;
  ack: Buffer | undefined;
}

export interface GateListener {
  onPacket(packet: ParsedPacket, sender: RemoteInfo): void;
  onMalformed(cause: string, sender: RemoteInfo): void;
}

/**
 * Stands between the socket and the `coap` server, which takes it for its socket. That server
 * handles a request again if its duplicate comes before the response, and sends its own errors
 * to the wrong host.
 */
export class DatagramGate extends EventEmitter {
  private readonly exchanges = new LRUCache<string, Exchange>({
    maxSize: MAX_EXCHANGES,
    sizeCalculation: () => 1,
    ttl: EXCHANGE_LIFETIME_MS,
  });
  private readonly sent = new Signal();
  private unsent = 0;
  private state: 'open' | 'draining' | 'closed' = 'open';

  constructor(
    private readonly socket: Socket,
    private readonly listener: GateListener,
  ) {
    super();
    socket.on('message', (datagram, sender) => this.receive(datagram, sender));
  }

  /** As a socket's. A datagram that cannot be sent is like one that is lost. */
  send(datagram: Buffer, _offset: number, _length: number, port: number, address: string): void {
    if (typeOf(datagram) === ACKNOWLEDGEMENT) {
      const exchange = this.exchanges.peek(keyOf(datagram, address, port));
      if (exchange !== undefined) exchange.ack = datagram;
    }
    this.transmit(datagram, address, port);
  }

  reset(messageId: number, { address, port }: RemoteInfo): void {
    this.transmit(generate({ code: '0.00', reset: true, messageId }), address, port);
  }

  refuseNewRequests(): void {
    this.state = 'draining';
  }

  async close(): Promise<void> {
    this.state = 'closed';
    await this.sent.until(() => this.unsent === 0);
    await new Promise<void>((resolve) => this.socket.close(resolve));
  }

  private receive(datagram: Buffer, sender: RemoteInfo): void {
    // Nothing can be sent to port 0.
    if (sender.port === 0) return;
    try {
      const packet = parse(datagram);
      if (packet.token.length > MAX_TOKEN_BYTES) throw new Error('The token is too long');
      if (packet.ack || packet.reset) {
        // Either ends the retransmission of a response, but the server only knows to expect an ACK.
        if (packet.code === '0.00') this.listener.onPacket({ ...packet, ack: true }, sender);
      } else if (packet.code === '0.00' || !packet.code.startsWith('0.')) {
        this.reject(datagram, sender);
      } else if (this.isNew(datagram, sender)) {
        this.listener.onPacket(packet, sender);
      }
    } catch (error) {
      this.listener.onMalformed(toError(error).message, sender);
      this.reject(datagram, sender);
    }
  }

  /** RFC 7252 §4.5. A device that restarts may use an id again, so the bytes must match too. */
  private isNew(datagram: Buffer, { address, port }: RemoteInfo): boolean {
    const key = keyOf(datagram, address, port);
    const checksum = crc32(datagram);
    const known = this.exchanges.get(key);
    if (known?.checksum === checksum) {
      if (known.ack !== undefined) this.transmit(known.ack, address, port);
      return false;
    }
    if (this.state !== 'open') return false;
    this.exchanges.set(key, { checksum, ack: undefined });
    return true;
  }

  /** RFC 7252 §4.2. This is also the answer to a ping. */
  private reject(datagram: Buffer, sender: RemoteInfo): void {
    if (datagram.length < HEADER_BYTES || typeOf(datagram) !== CONFIRMABLE) return;
    this.reset(datagram.readUInt16BE(2), sender);
  }

  private transmit(datagram: Buffer, address: string, port: number): void {
    if (this.state === 'closed') return;
    this.unsent++;
    this.socket.send(datagram, port, address, () => {
      this.unsent--;
      this.sent.emit();
    });
  }
}

function typeOf(datagram: Buffer): number {
  return datagram.readUInt8(0) >> 4;
}

function keyOf(datagram: Buffer, address: string, port: number): string {
  return `${address} ${port} ${datagram.readUInt16BE(2)}`;
}
