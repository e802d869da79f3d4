import type { Sql } from '@thornbill/database';
import { STATE_KEYS } from '@thornbill/model';
import { GroupCommit } from '@thornbill/runtime';
import type { AttributeCache } from './attribute-cache.js';

/** A process that has not looked for half of this forgets its whole cache. */
export const ATTRIBUTE_LOG_LIFE_MS = 60_000;
const MAX_IDENTITIES = 20_000;
const UUID_LENGTH = 36;
/** These change with every reading, so they are neither logged nor cached. */
const UNLOGGED = new Set(STATE_KEYS.map((key) => `SERVER_SCOPE${key}`));

const SINCE = {
  name: 'attribute_log_read',
  text: `
    SELECT pg_current_snapshot()::text AS snapshot, ARRAY(
      SELECT unnest(coalesce(identities, '{""}')) FROM ts_attribute_log
      WHERE xid >= pg_snapshot_xmin($1) AND NOT pg_visible_in_snapshot(xid, $1) LIMIT ${MAX_IDENTITIES}
    ) AS identities`,
};

// Rows from the future came with a backup of another server.
const TRIM = `
  WITH gone AS (
    DELETE FROM ts_attribute_log WHERE pg_visible_in_snapshot(xid, $1) OR xid >= pg_snapshot_xmax(pg_current_snapshot())
  ) SELECT pg_current_snapshot()::text AS snapshot`;

/**
 * Keeps a cache exact beside other writers. Each write logs what it touched, in its own transaction.
 * Before a cache answers, it asks what was committed since it last looked, once for all who wait.
 */
export class AttributeLog {
  private seen: { readonly snapshot: string; readonly at: number } | undefined;
  private trimmed: typeof this.seen;
  private readonly looks = new GroupCommit<undefined>({
    maxWeight: Infinity,
    write: () => this.look(),
  });

  constructor(
    private readonly database: Sql,
    private readonly cache: AttributeCache,
  ) {}

  covers(identity: string): boolean {
    return !UNLOGGED.has(identity.slice(UUID_LENGTH));
  }

  /** Null if any may have changed. */
  async add(sql: Sql, identities: readonly string[] | null): Promise<void> {
    const logged = identities && identities.filter((each) => this.covers(each));
    if (logged?.length !== 0)
      await sql.query('INSERT INTO ts_attribute_log (identities) VALUES ($1)', [logged]);
  }

  /** True once the cache holds nothing that was changed before this call. False if the database failed. */
  catchUp(): Promise<boolean> {
    return new Promise((resolve) =>
      this.looks.add(undefined, (error) => resolve(error === undefined)),
    );
  }

  /** Deletes what the call before had seen, if that was long enough ago. */
  async trim(): Promise<void> {
    const { trimmed } = this;
    if (trimmed && performance.now() - trimmed.at < ATTRIBUTE_LOG_LIFE_MS) return;
    const [now] = await this.database.query<{ snapshot: string }>(TRIM, [trimmed?.snapshot]);
    this.trimmed = now && { snapshot: now.snapshot, at: performance.now() };
  }

  private async look(): Promise<void> {
    const [before, at] = [this.seen, performance.now()];
    const [found] = await this.database.query<{ snapshot: string; identities: string[] }>(SINCE, [
      before?.snapshot,
    ]);
    const { snapshot = '', identities = [] } = found ?? {};
    const isComplete =
      before !== undefined &&
      performance.now() - before.at < ATTRIBUTE_LOG_LIFE_MS / 2 &&
      identities.length < MAX_IDENTITIES &&
      !identities.includes('');
    if (isComplete) this.cache.invalidate(identities);
    else this.cache.clear();
    this.seen = { snapshot, at };
  }
}
