import { Injectable } from '@nestjs/common';
import type { RpcOutcome } from '@thornbill/messages';
import { BadInputError, TooLargeError, type Uuid } from '@thornbill/model';
import { ServiceBus } from '@thornbill/queue';
import { NestHost } from '@thornbill/runtime';
import { ApiError, ErrorCode } from '../rest/api-error.js';

const MAX_WAITING = 50_000;
const MAX_BODY_LENGTH = 1024 * 1024;
const LONGEST_WAIT_MS = 2 ** 31 - 1;

export type CallResult = Pick<RpcOutcome, 'outcome' | 'text'>;

const TIMED_OUT: CallResult = { outcome: 'TIMEOUT', text: '' };

export function checkCallLength(body: string): void {
  if (body.length > MAX_BODY_LENGTH)
    throw new TooLargeError(`A call may have at most ${MAX_BODY_LENGTH} characters`);
}

/** The REST calls that wait here for a device or a rule chain to answer. */
@Injectable()
export class AwaitedOutcomes {
  private readonly waiting = new Map<string, (result: CallResult) => void>();

  constructor(bus: ServiceBus, host: NestHost) {
    // By tenant too: a script can write any id into a message's metadata.
    bus.on('rpcOutcome', (outcome) =>
      this.waiting.get(outcome.tenantId + outcome.rpcId)?.(outcome),
    );
    host.extend((app) =>
      app
        .getHttpAdapter()
        .getInstance()
        .addHook('preClose', (done) => {
          for (const finish of this.waiting.values()) finish(TIMED_OUT);
          done();
        }),
    );
  }

  /** Listens first, then has `send` start the call. */
  async of(
    tenantId: Uuid,
    id: Uuid,
    waitMs: number,
    send: () => Promise<unknown>,
  ): Promise<CallResult> {
    const key = tenantId + id;
    if (this.waiting.has(key)) throw new BadInputError('A call with this requestUUID is under way');
    if (this.waiting.size >= MAX_WAITING)
      throw new ApiError(429, ErrorCode.tooManyRequests, 'Too many calls are under way');
    let timer: NodeJS.Timeout | undefined;
    return new Promise<CallResult>((resolve, reject) => {
      this.waiting.set(key, resolve);
      timer = setTimeout(resolve, Math.min(waitMs, LONGEST_WAIT_MS), TIMED_OUT);
      send().catch(reject);
    }).finally(() => {
      clearTimeout(timer);
      this.waiting.delete(key);
    });
  }
}
