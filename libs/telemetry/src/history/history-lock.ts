import type { Database, Transaction } from '@thornbill/database';

/**
 * Whatever rewrites history (compaction, deletion, expiry, a move) takes turns across the cluster,
 * a short slice at a time. Otherwise a compactor could bring back what was deleted as it worked.
 * Appending and reading never wait for this.
 */
export async function lockHistory(transaction: Transaction): Promise<void> {
  await transaction.query(`SELECT pg_advisory_xact_lock(hashtext('ts_history'))`);
}

export function rewritingHistory<Result>(
  database: Database,
  slice: (transaction: Transaction) => Promise<Result>,
): Promise<Result> {
  return database.transaction(async (transaction) => {
    await lockHistory(transaction);
    return slice(transaction);
  });
}
