import type { Database, Sql } from './database.js';
import { serverErrorOf } from './errors.js';

/**
 * Proof of being the newest owner of something. A process that was frozen does not know that it
 * has been replaced, so each of its writes calls `check_epoch(name, epoch)`, which then fails it.
 */
export interface Fence {
  readonly name: string;
  readonly epoch: number;
}

export async function claimFence(database: Database, name: string): Promise<Fence> {
  const [fence] = await database.query<Fence>(
    `INSERT INTO ownership_epoch VALUES ($1, 1)
     ON CONFLICT (name) DO UPDATE SET epoch = ownership_epoch.epoch + 1 RETURNING name, epoch`,
    [name],
  );
  // A server that lost the claim unnoticed would give the same epoch to another.
  await database.heartbeat?.beat();
  return fence as Fence;
}

/** Holds until the end of the transaction. */
export async function checkFence(transaction: Sql, { name, epoch }: Fence): Promise<void> {
  await transaction.query('SELECT check_epoch($1, $2)', [name, epoch]);
}

export function isFencedOut(error: unknown): boolean {
  return serverErrorOf(error)?.code === 'TB001';
}
