import { ClientProxy, type ReadPacket, type WritePacket } from '@nestjs/microservices';
import type { Call } from '@thornbill/messages';
import { randomUUID } from 'node:crypto';
import { firstValueFrom } from 'rxjs';
import type { Queue, Consumer } from '../queue.js';
import { requestsTopic, responsesTopic } from '../topics.js';

export interface QueueClientOptions {
  readonly api: string;
  readonly serviceId: string;
  readonly timeoutMs: number;
  readonly maxPending: number;
  /** Asks again this often, in case the server that took the request died. For calls safe to repeat. */
  readonly repeatAfterMs?: number;
}

/** Nest's client over a request topic and this process's response topic. */
export class QueueClient extends ClientProxy {
  private responses: Promise<Consumer> | undefined;
  private readonly unrepeatable = new Set<string>();

  constructor(
    private readonly queue: Queue,
    private readonly options: QueueClientOptions,
  ) {
    super();
  }

  /** Rejects if the handler fails, nobody answers in time, or too many calls are pending. */
  async call<Input, Output>(call: Call<Input, Output>, input: Input): Promise<Output> {
    if (call.isUnrepeatable) this.unrepeatable.add(call.pattern);
    return call.output.decode(
      await firstValueFrom(this.send<Uint8Array>(call.pattern, call.input.encode(input))),
    );
  }

  connect(): Promise<Consumer> {
    const { api, serviceId } = this.options;
    this.responses ??= this.queue.listen(
      responsesTopic(api, serviceId),
      ({ id, payload, error }) => {
        const callback = this.routingMap.get(id) as ((packet: WritePacket) => void) | undefined;
        callback?.(
          error
            ? { err: new Error(error) }
            : { response: payload ?? new Uint8Array(), isDisposed: true },
        );
      },
    );
    return this.responses;
  }

  async close(): Promise<void> {
    await (await this.responses)?.close();
  }

  unwrap(): never {
    throw new Error('The queue client wraps no client');
  }

  protected publish(
    { pattern, data }: ReadPacket<Uint8Array>,
    callback: (packet: WritePacket) => void,
  ): () => void {
    const { api, serviceId, timeoutMs, maxPending } = this.options;
    const repeatAfterMs = this.unrepeatable.has(String(pattern)) ? 0 : this.options.repeatAfterMs;
    if (this.routingMap.size >= maxPending) {
      callback({ err: new Error(`${maxPending} requests to ${api} are already pending`) });
      return () => undefined;
    }
    const id = randomUUID();
    const request = {
      id,
      pattern: String(pattern),
      replyTo: serviceId,
      expiresAt: Date.now() + timeoutMs,
      payload: data,
    };
    let repeat: NodeJS.Timeout | undefined;
    const ask = (): void => {
      this.queue.send(requestsTopic(api), request, (err) => {
        if (err) callback({ err });
        else if (repeatAfterMs && this.routingMap.has(id)) repeat = setTimeout(ask, repeatAfterMs);
      });
    };
    const timeout = setTimeout(
      () => callback({ err: new Error(`No answer from ${api} in ${timeoutMs} ms`) }),
      timeoutMs,
    );
    this.routingMap.set(id, callback);
    ask();
    return () => {
      clearTimeout(timeout);
      clearTimeout(repeat);
      this.routingMap.delete(id);
    };
  }

  protected dispatchEvent(): Promise<never> {
    return Promise.reject(new Error('A request topic carries no events'));
  }
}
