import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Readable, Transform } from 'node:stream';
import { type BodyBudget, SMALL_BODY_BYTES } from '../body-budget.js';

const MAX_WAIT_MS = 30_000;

export class NoRoomForBodyError extends Error {
  readonly statusCode = 503;

  constructor() {
    super('The server is receiving too many large bodies. Try again later');
  }
}

/** One request, and whose share of which budget its body takes. */
export interface BodyClaim {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly limitBytes: number;
  readonly budget: BodyBudget;
  readonly owner: string;
}

export function mayHaveLargeBody({ method, headers }: IncomingMessage): boolean {
  if (method === 'GET' || method === 'HEAD') return false;
  return (
    headers['transfer-encoding'] !== undefined ||
    Number(headers['content-length']) > SMALL_BODY_BYTES
  );
}

/** Resolves once the body has its memory, which it keeps until the response has ended. */
export function reserveBody(claim: BodyClaim): Promise<void> {
  const { request, response, limitBytes, budget, owner } = claim;
  const bytes = Math.min(Number(request.headers['content-length'] ?? limitBytes), limitBytes);
  return new Promise((resolve, reject) => {
    if (request.socket.destroyed || response.destroyed) return reject(new NoRoomForBodyError());
    const release = budget.reserve(owner, bytes, () => {
      clearTimeout(timer);
      resolve();
    });
    const end = (): void => {
      clearTimeout(timer);
      request.socket.off('close', end);
      release();
      reject(new NoRoomForBodyError());
    };
    const timer = setTimeout(end, MAX_WAIT_MS);
    // A response that waits behind another on its connection never hears that the socket closed.
    request.socket.once('close', end);
    response.once('close', end);
  });
}

/** The stream to read a body from, once it may be read. One of unknown length waits only when it proves large. */
export async function gateBody(claim: BodyClaim): Promise<Readable> {
  const { request, limitBytes } = claim;
  const declared = request.headers['content-length'];
  if (declared !== undefined) {
    // One that is too large is refused unread.
    if (Number(declared) <= limitBytes) await reserveBody(claim);
    return request;
  }
  let freeBytes = SMALL_BODY_BYTES;
  const gate = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      if ((freeBytes -= chunk.length) >= 0) {
        done(null, chunk);
        return;
      }
      freeBytes = Infinity;
      reserveBody(claim).then(() => done(null, chunk), done);
    },
  });
  // Whoever reads the body hears of an error. Nobody may, once the request has been answered.
  gate.on('error', () => undefined);
  return request.on('error', (error) => gate.destroy(error)).pipe(gate);
}
