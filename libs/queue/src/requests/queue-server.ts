import {
  BaseRpcContext,
  type CustomTransportStrategy,
  Server,
  type WritePacket,
} from '@nestjs/microservices';
import type { Call, Request, Response } from '@thornbill/messages';
import { toError } from '@thornbill/model';
import type { Log } from '@thornbill/runtime';
import type { Queue, Consumer } from '../queue.js';
import { requestsTopic, responsesTopic } from '../topics.js';

/** Lets clocks differ a little before a request is taken for one that nobody waits for. */
const EXPIRY_MARGIN_MS = 30_000;

/** Serves Nest's `@MessagePattern` handlers from a request topic. */
export class QueueServer extends Server implements CustomTransportStrategy {
  private subscription: Consumer | undefined;

  constructor(
    private readonly queue: Queue,
    private readonly api: string,
    private readonly calls: readonly Call<unknown, unknown>[],
    private readonly warn: Log,
  ) {
    super();
  }

  listen(callback: (error?: unknown) => void): void {
    this.queue
      .listen(requestsTopic(this.api), (request) => this.serve(request))
      .then((subscription) => {
        this.subscription = subscription;
        callback();
      }, callback);
  }

  async close(): Promise<void> {
    await this.subscription?.close();
    await this.waitForHandlersInFlight(1000);
  }

  on(): never {
    throw new Error('The queue server has no events');
  }

  unwrap(): never {
    throw new Error('The queue server wraps no client');
  }

  private serve(request: Request): void {
    if (Date.now() > request.expiresAt + EXPIRY_MARGIN_MS) return;
    const call = this.calls.find(({ pattern }) => pattern === request.pattern);
    const handler = this.getHandlerByPattern(request.pattern);
    if (call === undefined || handler === null) {
      this.reply(request, { error: `Nothing handles ${request.pattern}` });
      return;
    }
    const context = new BaseRpcContext([]);
    const answer = async (): Promise<void> => {
      const result: unknown = await handler(call.input.decode(request.payload), context);
      this.send(this.transformToObservable(result), ({ err, response }: WritePacket<unknown>) => {
        this.reply(
          request,
          err ? { error: messageOf(err) } : { payload: call.output.encode(response) },
        );
      });
    };
    answer().catch((error: unknown) => this.reply(request, { error: toError(error).message }));
  }

  private reply({ id, replyTo }: Request, outcome: Omit<Response, 'id'>): void {
    this.queue.send(responsesTopic(this.api, replyTo), { id, ...outcome }, (err) => {
      if (err) this.warn({ err, replyTo }, 'A response could not be sent');
    });
  }
}

/** Nest hands over a handler's failure as `{status, message}`. */
function messageOf(err: unknown): string {
  return typeof err === 'object' && err !== null && 'message' in err
    ? String(err.message)
    : 'The request failed';
}
