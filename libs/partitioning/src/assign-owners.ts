import type { PartitionedQueue, ServiceInfo } from '@thornbill/model';
import murmur from 'murmurhash3js-revisited';

/**
 * The owner of each partition, or undefined if no member can serve the queue. Every process gets
 * the same answer from the same members. Rendezvous hashing, so that a join or a leave moves few
 * partitions, with nobody above an even share.
 */
export function assignOwners(
  queue: PartitionedQueue,
  members: readonly ServiceInfo[],
): (string | undefined)[] {
  const candidates = candidatesFor(queue, members);
  const owners = new Array<string | undefined>(queue.partitions).fill(undefined);
  const bids = candidates.flatMap((serviceId) =>
    owners.map((_, partition) => ({
      serviceId,
      partition,
      score: murmur.x86.hash32(Buffer.from(`${queue.topic}.${partition}/${serviceId}`)),
    })),
  );
  const share = Math.ceil(queue.partitions / candidates.length);
  const load = new Map<string, number>();
  // The sort is stable and the candidates are sorted, so that equal scores fall the same way everywhere.
  for (const { serviceId, partition } of bids.sort((a, b) => b.score - a.score)) {
    const owned = load.get(serviceId) ?? 0;
    if (owners[partition] !== undefined || owned === share) continue;
    owners[partition] = serviceId;
    load.set(serviceId, owned + 1);
  }
  return owners;
}

/** An isolated tenant's queue goes to the services dedicated to it, and to the general ones if none is up. */
function candidatesFor(queue: PartitionedQueue, members: readonly ServiceInfo[]): string[] {
  const able = members.filter((member) => member.roles.includes(queue.role));
  const dedicated = able.filter((member) => member.tenantId === queue.tenantId);
  const chosen =
    dedicated.length > 0 ? dedicated : able.filter((member) => member.tenantId === undefined);
  return [...new Set(chosen.map((member) => member.serviceId))].sort();
}
