import { type Receipt, Refusal, toRefusal } from '@thornbill/transport-common';

export interface Reply {
  readonly topic: string;
  readonly payload: Buffer;
  readonly qos: 0 | 1;
}

export interface PublishReceipt extends Receipt {
  /** Sent straight after the acknowledgement. */
  reply: Reply | undefined;
}

/** What one connection's topics mean. They are endpoints, private to it. */
export interface TopicHandler {
  publish(topic: string, payload: Buffer, receipt: PublishReceipt): void;
  /** The QoS granted, or undefined for a filter that is refused. */
  subscribe(filter: string, qos: 0 | 1): number | undefined;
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
