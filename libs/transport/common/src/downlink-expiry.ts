import type { Downlink } from './payloads/payload-format.js';

/** When it is no longer to be sent. The caller of a plain one-way call has already been told that it was. */
export function expiryOf(downlink: Downlink): number {
  if (downlink.kind !== 'rpcPush') return Infinity;
  const { isOneway, isPersistent, expiresAt } = downlink.call;
  return isOneway && !isPersistent ? Infinity : expiresAt;
}
