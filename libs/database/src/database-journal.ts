import { Global, Injectable, Module } from '@nestjs/common';
import {
  joinedSize,
  Journal,
  type JournalBatch,
  type JournalPosition,
  readRecords,
  writeRecords,
} from '@thornbill/queue';
import { Database } from './database.js';
import { claimFence } from './fence.js';

const FENCE = 'journal';
const READ_ROWS = 64;
const READ_BYTES = 2 * 1024 * 1024;

// The records of all rows travel as one binary parameter. A conflict is this same append, repeated
// after its answer was lost: the fence keeps every other writer out.
const APPEND = {
  name: 'journal_append',
  text: `INSERT INTO queue_journal
         SELECT topic, first_offset, end_offset, substring($1::bytea FROM start + 1 FOR size)
         FROM unnest($2::text[], $3::bigint[], $4::bigint[], $5::int[], $6::int[])
           AS batch (topic, first_offset, end_offset, start, size)
         WHERE (SELECT check_epoch('${FENCE}', $7))
         ON CONFLICT DO NOTHING`,
};

const COMMIT = `
  WITH saved AS (
    INSERT INTO queue_offset SELECT * FROM unnest($1::text[], $2::bigint[]) WHERE (SELECT check_epoch('${FENCE}', $3))
    ON CONFLICT (topic) DO UPDATE SET committed = greatest(queue_offset.committed, excluded.committed)
    RETURNING topic, committed
  )
  DELETE FROM queue_journal AS journal USING saved
  WHERE journal.topic = saved.topic AND journal.end_offset <= saved.committed`;

const READ = `
  SELECT first_offset, records FROM (
    SELECT *, sum(length(records)) OVER (ORDER BY end_offset) - length(records) AS bytes_before
    FROM (SELECT * FROM queue_journal WHERE topic = $1 AND end_offset > $2 ORDER BY end_offset LIMIT ${READ_ROWS}) AS next
  ) AS sized WHERE bytes_before < ${READ_BYTES} ORDER BY end_offset`;

const POSITIONS = `
  SELECT topic, coalesce(committed, 0) AS committed, greatest(committed, last_end) AS "end", coalesce(bytes, 0) AS bytes
  FROM queue_offset FULL JOIN (
    SELECT topic, max(end_offset) AS last_end, sum(length(records)) AS bytes FROM queue_journal GROUP BY topic
  ) AS kept USING (topic)`;

/** A row per partition per batch, holding its records, each behind a 32-bit big-endian length. */
@Injectable()
export class DatabaseJournal extends Journal {
  private epoch = 0;

  constructor(private readonly database: Database) {
    super();
  }

  async open(): Promise<Map<string, JournalPosition>> {
    this.epoch = (await claimFence(this.database, FENCE)).epoch;
    const rows = await this.database.query<JournalPosition & { topic: string }>(POSITIONS);
    return new Map(rows.map(({ topic, ...position }) => [topic, position]));
  }

  async append(batches: readonly JournalBatch[]): Promise<void> {
    const sizes = batches.map(({ records }) => joinedSize(records));
    const packed = Buffer.allocUnsafe(sizes.reduce((sum, size) => sum + size, 0));
    let at = 0;
    const starts = batches.map(({ records }) => {
      const start = at;
      at = writeRecords(records, packed, at);
      return start;
    });
    const values = [
      packed,
      batches.map(({ topic }) => topic),
      batches.map(({ firstOffset }) => firstOffset),
      batches.map(({ firstOffset, records }) => firstOffset + records.length),
      starts,
      sizes,
      this.epoch,
    ];
    await this.database.retryDuringOutage(() => this.database.query(APPEND, values));
  }

  async read(topic: string, offset: number): Promise<JournalBatch[]> {
    const rows = await this.database.retryDuringOutage(() =>
      this.database.query<{ first_offset: number; records: Buffer }>(READ, [topic, offset]),
    );
    return rows.map((row) => ({
      topic,
      firstOffset: row.first_offset,
      records: unpack(row.records),
    }));
  }

  async commit(offsets: ReadonlyMap<string, number>): Promise<void> {
    const values = [[...offsets.keys()], [...offsets.values()], this.epoch];
    await this.database.retryDuringOutage(() => this.database.query(COMMIT, values));
  }
}

function unpack(packed: Buffer): Buffer[] {
  const records = readRecords(packed);
  if (records === undefined) throw new Error('A row of the journal is damaged');
  return records;
}

/** An app that can run on the in-memory queue imports this. */
@Global()
@Module({ providers: [{ provide: Journal, useClass: DatabaseJournal }], exports: [Journal] })
export class JournalModule {}
