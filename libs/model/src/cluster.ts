import type { Uuid } from './ids.js';

export const ROLES = ['tb-core', 'tb-rule-engine', 'tb-transport', 'js-executor'] as const;
export type Role = (typeof ROLES)[number];

/** What a process tells the others about itself. */
export interface ServiceInfo {
  readonly serviceId: string;
  readonly roles: readonly Role[];
  /** The device protocols that it listens for. */
  readonly transports: readonly string[];
  /** Set on a rule engine that serves one isolated tenant and nobody else. */
  readonly tenantId?: Uuid | undefined;
}

/** A queue split into topics `<topic>.0` to `<topic>.<partitions - 1>`, each with one owner. */
export interface PartitionedQueue {
  readonly role: Role;
  readonly topic: string;
  readonly partitions: number;
  /** Set on an isolated tenant's own queue. */
  readonly tenantId?: Uuid | undefined;
}

export const MAIN_QUEUE = 'Main';

/** What a producer needs to know of a rule engine queue. */
export interface QueueRoute {
  readonly name: string;
  readonly topic: string;
  readonly partitions: number;
}

/** `routes` lists a tenant's own queues before the system's. An unknown name means `Main`. */
export function routeFor(routes: readonly QueueRoute[], name: string | undefined): QueueRoute {
  const route =
    routes.find((each) => each.name === name) ?? routes.find((each) => each.name === MAIN_QUEUE);
  if (route === undefined) throw new Error(`There is no ${MAIN_QUEUE} queue`);
  return route;
}
