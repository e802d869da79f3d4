import type { Reply } from './topics/topic-handler.js';
import type { Wire } from './wire/wire.js';

const MAX_PACKET_ID = 0xffff;
const MAX_AWAITED = 10_000;

/** Numbers a connection's publishes, and tells who asked when one is acknowledged. None is sent again. */
export class OutboundPublishes {
  private lastId = 0;
  private readonly awaited = new Map<number, () => void>();

  constructor(private readonly wire: Wire) {}

  send({ topic, payload, qos }: Reply, acknowledged: (() => void) | undefined): boolean {
    const messageId = qos === 0 ? undefined : (this.lastId = (this.lastId % MAX_PACKET_ID) + 1);
    if (messageId !== undefined) {
      this.awaited.delete(messageId);
      if (acknowledged && this.awaited.size < MAX_AWAITED)
        this.awaited.set(messageId, acknowledged);
    }
    return this.wire.publish({
      cmd: 'publish',
      topic,
      payload,
      qos,
      messageId,
      dup: false,
      retain: false,
    });
  }

  acknowledge(messageId: number): void {
    this.awaited.get(messageId)?.();
    this.awaited.delete(messageId);
  }
}
