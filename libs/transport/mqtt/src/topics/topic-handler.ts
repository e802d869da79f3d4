import { type Receipt, Refusal, toRefusal } from '@thornbill/transport-common';

export interface Subscription {
  readonly qos: 0 | 1;
  /** An MQTT 5 client's own number for it. */
  readonly id: number | undefined;
}

export interface Reply {
  readonly topic: string;
  readonly payload: Buffer;
  readonly qos: 0 | 1;
  readonly subscriptionIds: number[];
  /** If it has to wait until then, it is not sent. */
  readonly expiresAt?: number;
}

export interface PublishReceipt extends Receipt {
  /** Sent straight after the acknowledgement. */
  reply: Reply | undefined;
}

/** What one connection's topics mean. They are endpoints, private to it. */
export interface TopicHandler {
  publish(topic: string, payload: Buffer, receipt: PublishReceipt): void;
  /** The QoS granted, or undefined for a filter that is refused. */
  subscribe(filter: string, subscription: Subscription): number | undefined;
  /** Whether there was such a subscription. */
  unsubscribe(filter: string): boolean;
  close?(): void;
}

/** The connection, as its topics see it. */
export interface ConnectionPort {
  readonly address: string | undefined;
  /** False if the client cannot be sent it. At QoS 1, `acknowledged` is called on its PUBACK. */
  send(reply: Reply, acknowledged?: () => void): boolean;
  /** Holds back all output until the returned function is called. */
  holdOutput(): () => void;
  close(refusal: Refusal | undefined): void;
}

/** A reply needs no subscription. It gets the QoS of the first that matches, and the ids of all [MQTT-3.3.4-3]. */
export function replyOf(topic: string, payload: Buffer, matching: readonly Subscription[]): Reply {
  const subscriptionIds = matching.flatMap(({ id }) => (id ? [id] : []));
  return { topic, payload, qos: matching[0]?.qos ?? 1, subscriptionIds };
}

export function settleWith(receipt: PublishReceipt, work: Promise<Reply | undefined>): void {
  work.then(
    (reply) => {
      receipt.reply = reply;
      receipt.settle();
    },
    (error: unknown) => receipt.settle(toRefusal(error)),
  );
}

export function unknownTopic(topic: string): Refusal {
  // As JSON, because an MQTT string may hold no control character.
  return new Refusal('unknownEndpoint', `Unknown topic ${JSON.stringify(topic.slice(0, 100))}`);
}
