import { StartupError } from '@thornbill/runtime';
import type pg from 'pg';

/**
 * Refuses a pooler that shares a session among clients, and with it our locks, settings and
 * prepared statements. Two clients that take turns then meet one backend, or changing ones.
 */
export async function requireSessions(pool: pg.Pool): Promise<void> {
  const clients: pg.PoolClient[] = [];
  const backends: unknown[] = [];
  try {
    while (clients.length < 2) clients.push(await pool.connect());
    for (const client of [...clients, ...clients])
      backends.push(
        (await client.query<{ pid: number }>('SELECT pg_backend_pid() AS pid')).rows[0]?.pid,
      );
  } finally {
    for (const client of clients) client.release();
  }
  const [first, second, firstAgain, secondAgain] = backends;
  if (first !== second && first === firstAgain && second === secondAgain) return;
  throw new StartupError(
    'DATABASE_URL leads to a pooler in transaction or statement mode. Thornbill needs sessions: ' +
      'set pool_mode = session, or connect to PostgreSQL itself.',
  );
}
