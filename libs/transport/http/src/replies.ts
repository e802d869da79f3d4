import type { Device, Refusal, RefusalReason, TransportService } from '@thornbill/transport-common';
import type { FastifyReply } from 'fastify';

/** The request's decorator that holds its device. */
export const DEVICE = 'device';

const STATUS: Partial<Record<RefusalReason, number>> = {
  badToken: 401,
  revoked: 403,
  notFound: 404,
  tooLarge: 413,
  quotaSpent: 429,
  deadLettersFull: 429,
  rateLimited: 429,
  busy: 503,
  unavailable: 503,
};

export function sendJson(reply: FastifyReply, json: Buffer): FastifyReply {
  return reply.type('application/json').send(json);
}

export function refuse(
  { refusals }: TransportService,
  reply: FastifyReply,
  refusal: Refusal,
): void {
  const { request } = reply;
  refusals.record('http', refusal, request.ip, request.getDecorator<Device | undefined>(DEVICE));
  const status = STATUS[refusal.reason] ?? 400;
  if (status === 503 || status === 429) void reply.header('retry-after', '1');
  // ThingsBoard's clients get this one as a JSON string.
  if (status === 413) void reply.code(413).type('application/json').send(`"${refusal.message}"`);
  else void reply.code(status).type('text/plain; charset=utf-8').send(refusal.message);
}
