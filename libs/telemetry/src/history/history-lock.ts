import type { Database, Transaction } from '@thornbill/database';

/** In a shard's place, for the work on generations, which concerns all shards and excludes none. */
export const GENERATIONS = -1;

/**
 * Whatever rewrites a shard's history (compaction, deletion, expiry, a move) takes turns across the
 * cluster, a short slice at a time. Otherwise a compactor could bring back what was deleted as it
 * worked. Appending and reading never wait for this.
 */
export async function lockHistory(transaction: Transaction, shard: number): Promise<void> {
  await transaction.query(`SELECT pg_advisory_xact_lock(hashtext('ts_history'), $1)`, [shard]);
}

export function rewritingHistory<Result>(
  database: Database,
  shard: number,
  slice: (transaction: Transaction) => Promise<Result>,
): Promise<Result> {
  return database.transaction(async (transaction) => {
    await lockHistory(transaction, shard);
    return slice(transaction);
  });
}
