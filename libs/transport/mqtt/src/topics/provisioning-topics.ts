import { Mutex } from '@thornbill/runtime';
import { Refusal, type TransportService } from '@thornbill/transport-common';
import {
  type ConnectionPort,
  type PublishReceipt,
  replyOf,
  settleWith,
  type Subscription,
  type TopicHandler,
  unknownTopic,
} from './topic-handler.js';

const REQUEST = '/provision/request';
const RESPONSE = '/provision/response';
const LIFETIME_MS = 60_000;

/** A connection that has no credentials yet, and can only ask for some. */
export class ProvisioningTopics implements TopicHandler {
  private subscriptions: Subscription[] = [];
  private readonly timer = setTimeout(() => this.outlet.close(undefined), LIFETIME_MS);
  private hasAsked = false;
  private readonly requests = new Mutex();

  constructor(
    private readonly service: TransportService,
    private readonly outlet: ConnectionPort,
  ) {}

  publish(topic: string, request: Buffer, receipt: PublishReceipt): void {
    if (topic !== REQUEST) {
      // Not acknowledged: whatever it holds is not kept.
      receipt.settle(new Refusal('noCredentials', unknownTopic(topic).message));
      return;
    }
    if (!this.hasAsked) this.timer.refresh();
    this.hasAsked = true;
    // One at a time: anybody can open such a connection.
    const response = this.requests.run(() =>
      this.service.requests.provision(request, this.outlet.address),
    );
    settleWith(
      receipt,
      response.then(({ payload }) => replyOf(RESPONSE, payload, this.subscriptions)),
    );
  }

  subscribe(filter: string, subscription: Subscription): number | undefined {
    if (filter !== RESPONSE) return undefined;
    this.subscriptions = [subscription];
    return subscription.qos;
  }

  unsubscribe(filter: string): boolean {
    return filter === RESPONSE && this.subscriptions.length > 0;
  }

  close(): void {
    clearTimeout(this.timer);
  }
}
