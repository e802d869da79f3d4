import type { Uuid } from '@thornbill/model';

// The lanes of the held table, besides those of timers. Their names are stored.

const ORDER = 'order:';
const SLOW = 'slow:';
const UUID_LENGTH = 36;

/** In a sequential queue, a message that is slow or waits for its retry, and those behind it. */
export const orderLane = (turnKey: string): string => ORDER + turnKey;

export const turnKeyIn = (lane: string): string | undefined =>
  lane.startsWith(ORDER) ? lane.slice(ORDER.length) : undefined;

/** What a stalled tenant sent beyond its share. */
export const overflowLane = (tenantId: Uuid): string => `overflow:${tenantId}`;

/** One originator's messages at a node that is slow, and those that wait for it. */
export const slowLane = (nodeId: Uuid, originatorId: Uuid): string =>
  `${SLOW}${nodeId}:${originatorId}`;

export const isSlowLane = (lane: string): boolean => lane.startsWith(SLOW);

/** The one entity whose messages a lane holds, if there is only one. */
export const entityOf = (lane: string): Uuid | undefined =>
  isSlowLane(lane) || turnKeyIn(lane)?.length === UUID_LENGTH
    ? lane.slice(-UUID_LENGTH)
    : undefined;
