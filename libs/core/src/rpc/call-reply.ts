import type { FastifyReply } from 'fastify';
import type { CallResult } from './awaited-outcomes.js';
import { isJson } from './pending-call.js';

export const STATUSES = {
  OK: 200,
  TIMEOUT: 504,
  NO_ACTIVE_CONNECTION: 504,
  NOT_FOUND: 404,
  TOO_MANY_CALLS: 429,
};
export const OLDER_STATUSES = { ...STATUSES, TIMEOUT: 408, NO_ACTIVE_CONNECTION: 409 };

export function sendJson(reply: FastifyReply, json: string): void {
  void reply.type('application/json').send(json);
}

export function respond(
  reply: FastifyReply,
  statuses: typeof STATUSES,
  { outcome, text }: CallResult,
  takesText = false,
): void {
  if (outcome !== 'OK' || text === '') void reply.code(statuses[outcome]).send();
  else if (isJson(text)) sendJson(reply, text);
  else if (takesText) void reply.type('text/plain; charset=utf-8').send(text);
  else void reply.code(406).send();
}
