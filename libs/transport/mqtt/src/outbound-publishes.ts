import { Fifo } from '@thornbill/runtime';
import type { Reply } from './topics/topic-handler.js';
import type { Wire, WirePeer } from './wire/wire.js';

const MAX_PACKET_ID = 0xffff;
const MAX_UNACKNOWLEDGED = 10_000;

/** Numbers a connection's publishes, and tells who asked when one is acknowledged. None is sent again. */
export class OutboundPublishes {
  waitingBytes = 0;
  private lastId = 0;
  /** By packet id, those that wait included. */
  private readonly unacknowledged = new Map<number, (() => void) | undefined>();
  /** Those beyond the client's Receive Maximum [MQTT-3.3.4-9]. */
  private readonly waiting = new Fifo<{ packet: Buffer; messageId: number; expiresAt: number }>();

  constructor(
    private readonly wire: Wire,
    private readonly peer: Pick<WirePeer, 'write'>,
  ) {}

  /** Only under a Receive Maximum. Otherwise the oldest are forgotten: some firmware acknowledges nothing. */
  get isFull(): boolean {
    return this.unacknowledged.size >= MAX_UNACKNOWLEDGED && this.hasWindow;
  }

  /** False if the client takes no packet so large. */
  send(reply: Reply, acknowledged: (() => void) | undefined): boolean {
    const messageId = reply.qos === 0 ? undefined : this.nextId();
    const packet = this.wire.encodePublish(reply, messageId);
    if (packet === undefined) return false;
    if (messageId !== undefined) this.remember(messageId, acknowledged);
    if (messageId === undefined || this.inFlight <= this.wire.receiveMaximum) {
      this.peer.write(packet);
    } else {
      this.waiting.push({ packet, messageId, expiresAt: reply.expiresAt ?? Infinity });
      this.waitingBytes += packet.length;
    }
    return true;
  }

  /** An MQTT 5 client may refuse what it acknowledges. */
  acknowledge(messageId: number, isAccepted: boolean): void {
    const acknowledged = this.unacknowledged.get(messageId);
    if (!this.unacknowledged.delete(messageId)) return;
    if (isAccepted) acknowledged?.();
    for (let next; (next = this.waiting.shift());) {
      this.waitingBytes -= next.packet.length;
      if (next.expiresAt > Date.now()) return this.peer.write(next.packet);
      this.unacknowledged.delete(next.messageId);
    }
  }

  private get hasWindow(): boolean {
    return this.wire.receiveMaximum !== Infinity;
  }

  private get inFlight(): number {
    return this.unacknowledged.size - this.waiting.length;
  }

  private nextId(): number {
    do this.lastId = (this.lastId % MAX_PACKET_ID) + 1;
    while (this.unacknowledged.has(this.lastId));
    return this.lastId;
  }

  private remember(messageId: number, acknowledged: (() => void) | undefined): void {
    if (acknowledged || this.hasWindow) this.unacknowledged.set(messageId, acknowledged);
    if (this.unacknowledged.size <= MAX_UNACKNOWLEDGED) return;
    const [oldest = 0] = this.unacknowledged.keys();
    this.unacknowledged.delete(oldest);
  }
}
