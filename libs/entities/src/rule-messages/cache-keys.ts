import type { Uuid } from '@thornbill/model';

/** The profile of a device or an asset. Every message looks it up, so no string is built for it. */
export const originatorCacheKey = (id: Uuid): string => id;

/** The chain and the queue of a profile. */
export const profileRouteCacheKey = (id: Uuid): string => `profileRoute:${id}`;

export const queueRoutesCacheKey = (tenantId: Uuid): string => `queueRoutes:${tenantId}`;

/** The alarm rules and the thing model of a device profile. */
export const profileRulesCacheKey = (id: Uuid): string => `profileRules:${id}`;
