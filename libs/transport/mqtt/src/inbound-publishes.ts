import type { Device, Refusal } from '@thornbill/transport-common';
import type { PublishReceipt, Reply } from './topics/topic-handler.js';
import { ackOf, Header } from './wire/packets.js';
import type { Wire } from './wire/wire.js';

export interface PublishOwner {
  readonly socket: { cork(): void; uncork(): void };
  write(bytes: Buffer): void;
  send(reply: Reply): unknown;
  /** Notes a refusal that leaves the connection open. */
  record(refusal: Refusal): void;
  close(refusal: Refusal): void;
  proceed(): void;
}

class InboundPublish implements PublishReceipt {
  reply: Reply | undefined = undefined;
  next: InboundPublish | undefined = undefined;
  isSettled = false;
  hasFailed = false;
  ack: Buffer | undefined = undefined;

  constructor(
    private readonly publishes: InboundPublishes,
    readonly qos: number,
    readonly messageId: number,
    readonly device: Device | undefined,
  ) {}

  settle(refusal?: Refusal): void {
    this.publishes.settle(this, refusal);
  }
}

/** A connection's unanswered publishes. Answers leave in the order they came [MQTT-4.6.0-2]. */
export class InboundPublishes {
  size = 0;
  private first: InboundPublish | undefined;
  private last: InboundPublish | undefined;
  /** QoS 2 packet ids that were taken and not yet released. */
  private unreleased: Set<number> | undefined;
  private isCorked = false;
  private hasFailed = false;

  constructor(
    private readonly owner: PublishOwner,
    private readonly wire: Wire,
  ) {}

  /** Undefined for a QoS 2 packet sent again, which is only answered again [MQTT-4.3.3-2]. */
  add(qos: number, messageId: number, device: Device | undefined): PublishReceipt | undefined {
    const publish = new InboundPublish(this, qos, messageId, device);
    if (this.last === undefined) this.first = publish;
    else this.last.next = publish;
    this.last = publish;
    this.size++;
    if (qos !== 2) return publish;
    if (this.unreleased?.has(messageId)) {
      publish.settle();
      return undefined;
    }
    (this.unreleased ??= new Set()).add(messageId);
    return publish;
  }

  release(messageId: number): void {
    this.unreleased?.delete(messageId);
    this.owner.write(ackOf(Header.PUBCOMP, messageId));
  }

  settle(publish: InboundPublish, refusal: Refusal | undefined): void {
    publish.ack = refusal === undefined ? successOf(publish) : this.refuse(publish, refusal);
    publish.isSettled = true;
    while (this.first?.isSettled) this.answer(this.first);
    this.owner.proceed();
  }

  private answer({ ack, reply, next, hasFailed }: InboundPublish): void {
    this.first = next;
    if (next === undefined) this.last = undefined;
    this.size--;
    // Nothing is acknowledged after a failure: a later packet may be the failed one, sent again.
    if ((this.hasFailed ||= hasFailed)) return;
    if (ack !== undefined) {
      if (next !== undefined) this.corkForThisTick();
      this.owner.write(ack);
    }
    if (reply !== undefined) this.owner.send(reply);
  }

  /** Those behind are most likely in the same batch, and can share one system call. */
  private corkForThisTick(): void {
    if (this.isCorked) return;
    this.isCorked = true;
    this.owner.socket.cork();
    process.nextTick(() => {
      this.isCorked = false;
      this.owner.socket.uncork();
    });
  }

  /** Returns the answer, if there is one. With no way to say that data was lost, it closes. */
  private refuse(publish: InboundPublish, refusal: Refusal): Buffer | undefined {
    const { qos, messageId, device } = publish;
    const { reason } = refusal;
    if (qos === 2) this.unreleased?.delete(messageId);
    // One child must not cost a gateway's other children their connection.
    const isDenied =
      reason === 'forbidden' || (reason === 'deadLettersFull' && device?.isGateway === true);
    const isTopic = reason === 'unknownEndpoint' || reason === 'badRequest' || isDenied;
    const isPayload = reason === 'badPayload' || reason === 'tooLarge';

    let ack: Buffer | undefined;
    if (qos > 0 && (isTopic || isPayload)) {
      const passesAnyway = isPayload ? device?.profile.ackInvalidPayloads : !isDenied;
      ack = this.wire.negativeAck(qos, messageId, refusal);
      if (passesAnyway) ack ??= successOf(publish);
    }
    publish.hasFailed = ack === undefined && !isTopic;
    if (publish.hasFailed) this.owner.close(refusal);
    else this.owner.record(refusal);
    return ack;
  }
}

function successOf({ qos, messageId }: InboundPublish): Buffer | undefined {
  return qos === 0 ? undefined : ackOf(qos === 1 ? Header.PUBACK : Header.PUBREC, messageId);
}
