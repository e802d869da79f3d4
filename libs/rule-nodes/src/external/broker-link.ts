import { toError } from '@thornbill/model';
import { CALL_TIMEOUT_MS } from '@thornbill/outbound';
import { TimeoutError, withTimeout } from '@thornbill/runtime';

/** Its signal says that the connection is over: whoever opened sockets for it destroys them. */
export type Lifetime = AbortController;

interface Attempt<Client> {
  readonly lifetime: Lifetime;
  readonly client: Promise<Client>;
  readonly pending: Set<(error: Error) => void>;
}

/** A connection that opens on first use, and again on the first use after it was lost. */
export class BrokerLink<Client> {
  private current: Attempt<Client> | undefined;

  /** `open` aborts the lifetime when it sees the connection end. */
  constructor(
    private readonly open: (lifetime: Lifetime) => Promise<Client>,
    private readonly connectTimeoutMs: number,
  ) {}

  /** Fails as soon as the connection does. A broker that leaves it unanswered loses the connection. */
  async use<Result>(work: (client: Client) => Promise<Result>): Promise<Result> {
    const { lifetime, client, pending } = (this.current ??= this.attempt());
    const { promise, reject } = rejectable<Result>();
    pending.add(reject);
    try {
      return await withTimeout(
        Promise.race([promise, client.then(work)]),
        CALL_TIMEOUT_MS,
        'Publishing',
      );
    } catch (error) {
      if (error instanceof TimeoutError) lifetime.abort(error);
      throw error;
    } finally {
      pending.delete(reject);
    }
  }

  close(): void {
    this.current?.lifetime.abort(new Error('The node has stopped'));
  }

  private attempt(): Attempt<Client> {
    const lifetime = new AbortController();
    const pending = new Set<(error: Error) => void>();
    lifetime.signal.addEventListener('abort', () => {
      this.current = undefined;
      for (const reject of pending) reject(toError(lifetime.signal.reason));
    });
    const timeoutMs = Math.min(this.connectTimeoutMs, CALL_TIMEOUT_MS);
    const client = withTimeout(this.open(lifetime), timeoutMs, 'Connecting');
    client.catch((error: unknown) => lifetime.abort(error));
    return { lifetime, client, pending };
  }
}

function rejectable<Result>(): { promise: Promise<Result>; reject: (error: Error) => void } {
  let reject!: (error: Error) => void;
  const promise = new Promise<Result>((_, given) => (reject = given));
  return { promise, reject };
}
