import type { RpcStatus } from '@thornbill/entities';
import type { RpcOutcome, RpcRequest } from '@thornbill/messages';
import { afterAll, type Done } from '@thornbill/runtime';
import type { Address, DeviceServices } from '../device-actors/mail.js';

/** A call that waits for its device, and who must be told of it. */
export class PendingCall {
  number: number | undefined;
  isSent = false;
  isDelivered = false;
  retriesUsed = 0;
  expiry: NodeJS.Timeout | undefined;
  /** For the acknowledgement, or for the reply that the next call waits for. */
  patience: NodeJS.Timeout | undefined;
  /** The caller has had its answer. */
  isAnswered = false;

  constructor(
    readonly request: RpcRequest,
    private readonly address: Address,
    private readonly services: DeviceServices,
  ) {}

  /** Tells the REST caller and the rule chain, once. */
  answer(outcome: RpcOutcome['outcome'], text: string, done: Done): void {
    const { call, originServiceId, continuation } = this.request;
    if (this.isAnswered) return done();
    this.isAnswered = true;
    if (originServiceId)
      this.services.notify(originServiceId, {
        kind: 'rpcOutcome',
        tenantId: this.address.tenantId,
        rpcId: call.id,
        outcome,
        text,
      });
    if (continuation === undefined) return done();
    // A call that fails has been told to its caller and lost no data, so it is given no cause to retry or dead-letter.
    const result =
      outcome === 'OK'
        ? { labels: ['Success'], data: text || '{}' }
        : { labels: ['Failure'], data: JSON.stringify({ error: outcome }) };
    this.services.messages.resume({ ...continuation, ...result }).then(() => done(), done);
  }

  /** Does nothing for a call that is not persistent. */
  record(status: RpcStatus, done: Done, isFinal = false, response: string | null = null): void {
    const { id, isPersistent } = this.request.call;
    if (!isPersistent) return done();
    this.services.records.update(
      { id, status, isFinal, number: this.number ?? null, retriesUsed: this.retriesUsed, response },
      done,
    );
  }

  end(status: RpcStatus, outcome: RpcOutcome['outcome'], text: string, done: Done): void {
    const told = afterAll(2, done);
    this.answer(outcome, text, told);
    this.record(status, told, true, text === '' ? null : asJson(text));
  }

  stopTimers(): void {
    clearTimeout(this.expiry);
    clearTimeout(this.patience);
  }
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function asJson(text: string): string {
  return isJson(text) ? text : JSON.stringify({ error: text });
}
