import type { Device, Receipt, Refusal } from '@thornbill/transport-common';
import type { PublishReceipt, Reply } from './topics/topic-handler.js';
import { ackOf, Header, type Publish } from './wire/packets.js';
import type { Wire } from './wire/wire.js';

export interface PublishOwner {
  readonly socket: { cork(): void; uncork(): void };
  write(bytes: Buffer): void;
  send(reply: Reply): unknown;
  /** Notes a refusal that leaves the connection open. */
  record(refusal: Refusal): void;
  /** Makes a dead letter of a publish. */
  keep(publish: Publish, cause: Refusal, receipt: Receipt): void;
  close(refusal: Refusal): void;
  proceed(): void;
}

class InboundPublish implements PublishReceipt {
  reply: Reply | undefined = undefined;
  next: InboundPublish | undefined = undefined;
  hasFailed = false;
  ack: Buffer | undefined = undefined;
  /** Set if this is a QoS 2 packet sent again, which gets the same answer. */
  original: InboundPublish | undefined = undefined;

  constructor(
    private readonly publishes: InboundPublishes,
    /** Dropped once it is settled. */
    public packet: Publish | undefined,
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
  private unreleased: Map<number, InboundPublish> | undefined;
  private isCorked = false;
  private hasFailed = false;

  constructor(
    private readonly owner: PublishOwner,
    private readonly wire: Wire,
  ) {}

  /** Undefined for a QoS 2 packet sent again, which is only answered again [MQTT-4.3.3-2]. */
  add(packet: Publish, device: Device | undefined): PublishReceipt | undefined {
    const { qos, messageId } = packet;
    const publish = new InboundPublish(this, packet, device);
    if (this.last === undefined) this.first = publish;
    else this.last.next = publish;
    this.last = publish;
    this.size++;
    if (qos !== 2) return publish;
    publish.original = this.unreleased?.get(messageId);
    if (publish.original !== undefined) {
      this.finish(publish, undefined);
      return undefined;
    }
    (this.unreleased ??= new Map()).set(messageId, publish);
    return publish;
  }

  release(messageId: number): void {
    this.unreleased?.delete(messageId);
    this.owner.write(ackOf(Header.PUBCOMP, messageId));
  }

  settle(publish: InboundPublish, refusal: Refusal | undefined): void {
    const { packet } = publish;
    if (packet === undefined) return;
    if (refusal === undefined) this.finish(publish, successOf(packet));
    else if (this.mustKeep(publish, packet, refusal)) this.keep(publish, packet, refusal);
    else this.refuse(publish, packet, refusal);
  }

  private finish(publish: InboundPublish, ack: Buffer | undefined): void {
    publish.ack = ack;
    publish.packet = undefined;
    while (this.first !== undefined && this.first.packet === undefined) this.answer(this.first);
    this.owner.proceed();
  }

  private answer(publish: InboundPublish): void {
    const { reply, next, hasFailed } = publish;
    const { ack } = publish.original ?? publish;
    publish.next = publish.reply = undefined;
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

  /** Whether the sender will take a refused publish for delivered. Only MQTT 5 has a negative acknowledgement. */
  private mustKeep({ device }: InboundPublish, { qos }: Publish, refusal: Refusal): boolean {
    if (qos === 0) return refusal.reason === 'unknownEndpoint';
    if (this.wire.hasProperties) return false;
    return isOfPayload(refusal) ? device?.profile.ackInvalidPayloads === true : isOfTopic(refusal);
  }

  private keep(publish: InboundPublish, packet: Publish, cause: Refusal): void {
    this.owner.record(cause);
    this.owner.keep(packet, cause, {
      settle: (refusal) => {
        if (refusal === undefined || packet.qos === 0) this.finish(publish, successOf(packet));
        // The device's valid publishes go on, however many invalid ones it has left.
        else this.refuse(publish, packet, refusal, refusal.reason === 'deadLettersFull');
      },
    });
  }

  /** With no way to say that data was lost, it closes. */
  private refuse(
    publish: InboundPublish,
    { qos, messageId }: Publish,
    refusal: Refusal,
    staysOpen = leavesOpen(refusal, publish.device),
  ): void {
    if (qos === 2) this.unreleased?.delete(messageId);
    const isAnswered = qos > 0 && (staysOpen || isOfPayload(refusal));
    const ack = isAnswered ? this.wire.negativeAck(qos, messageId, refusal) : undefined;
    publish.hasFailed = ack === undefined && !staysOpen;
    if (publish.hasFailed) this.owner.close(refusal);
    else this.owner.record(refusal);
    this.finish(publish, ack);
  }
}

function isOfTopic({ reason }: Refusal): boolean {
  return reason === 'unknownEndpoint' || reason === 'badRequest';
}

function isOfPayload({ reason }: Refusal): boolean {
  return reason === 'badPayload' || reason === 'tooLarge';
}

function leavesOpen(refusal: Refusal, device: Device | undefined): boolean {
  // One child must not cost a gateway's other children their connection.
  if (refusal.reason === 'deadLettersFull') return device?.isGateway === true;
  return refusal.reason === 'forbidden' || isOfTopic(refusal);
}

function successOf({ qos, messageId }: Publish): Buffer | undefined {
  return qos === 0 ? undefined : ackOf(qos === 1 ? Header.PUBACK : Header.PUBREC, messageId);
}
