import { BEFORE_ALL_IDS, type Uuid } from '@thornbill/model';

/** An entity's shard is the first six bits of its id, so each shard is one stretch of every index. */
export const SHARD_COUNT = 64;

/** As the index of expiries has it. */
export const SHARD_SQL = '(get_byte(uuid_send(entity_id), 0) >> 2)';

/** Consecutive shards. The end is excluded. */
export interface Shards {
  readonly start: number;
  readonly end: number;
}

export interface IdRange {
  readonly afterId: Uuid;
  readonly lastId: Uuid;
}

export const ALL_SHARDS: Shards = { start: 0, end: SHARD_COUNT };

export function shardOf(entityId: Uuid): number {
  return parseInt(entityId.slice(0, 2), 16) >> 2;
}

/** One of so many even shares. With more shares than shards, some are empty. */
export function shareOfShards(share: number, shares: number): Shards {
  const startOf = (index: number): number => Math.ceil((index * SHARD_COUNT) / shares);
  return { start: startOf(share), end: startOf(share + 1) };
}

export function idsOf({ start, end }: Shards): IdRange {
  return { afterId: lastIdBefore(start), lastId: lastIdBefore(end) };
}

export function idsOfShard(shard: number): IdRange {
  return idsOf({ start: shard, end: shard + 1 });
}

function lastIdBefore(shard: number): Uuid {
  if (shard === 0) return BEFORE_ALL_IDS;
  return `${(shard * 4 - 1).toString(16).padStart(2, '0')}ffffff-ffff-ffff-ffff-ffffffffffff`;
}
