import type { FastifyInstance } from 'fastify';

/**
 * ThingsBoard's GETs that we lack, and whose last words one of our routes would take for a malformed
 * id. Remove one when you build it, since Fastify refuses a route twice.
 */
const MISSING = [
  'ruleChain/autoAssignToEdgeRuleChains',
  'tenant/edge',
  'tenant/edgeInfos',
  'tenant/edges',
];

export function answerMissingRoutes(fastify: FastifyInstance): void {
  for (const path of MISSING)
    fastify.get(`/api/${path}`, (_request, reply) => reply.callNotFound());
}
