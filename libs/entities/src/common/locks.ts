import type { Transaction } from '@thornbill/database';

/** Makes transactions that name the same subject take turns, where no row exists to lock. */
export async function advisoryLock(transaction: Transaction, ...subject: string[]): Promise<void> {
  await transaction.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [
    subject.join(':'),
  ]);
}
