import { Injectable } from '@nestjs/common';
import { Database, Outbox, type Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import type { LetterKind } from './letter-kind.js';
import { type Counted, COUNTED_COLUMNS, DeadLetterTotals } from './dead-letter-totals.js';

/** A condition on `dead_letter`, with the values of its parameters. */
export interface Selection {
  readonly condition: string;
  readonly values: readonly unknown[];
}

export interface StoredLetter {
  readonly id: Uuid;
  readonly kind: LetterKind;
  readonly topic: string;
  readonly record: Buffer;
}

/** Uses a slice of letters in the transaction that removes them. Gives the ids of those that must stay. */
export type SliceUser = (
  transaction: Transaction,
  letters: readonly StoredLetter[],
) => readonly Uuid[] | Promise<readonly Uuid[]>;

interface Position {
  readonly createdTime: number;
  readonly id: Uuid;
}

const SLICE_ROWS = 200;
const SLICE_BYTES = 4 * 1024 * 1024;

/** Removes letters in short transactions, each bounded in rows and in bytes. */
@Injectable()
export class DeadLetterSlices {
  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly totals: DeadLetterTotals,
  ) {}

  /** Oldest first. Gives the number removed. */
  async take(
    selection: Selection,
    { use, signal }: { use?: SliceUser; signal?: AbortSignal | undefined } = {},
  ): Promise<number> {
    let count = 0;
    for (let after: Position | undefined; ;) {
      signal?.throwIfAborted();
      const { last, removed, transaction } = await this.database.transaction(
        async (transaction) => {
          const slice = await lockSlice(transaction, selection, after);
          const ids = slice.map(({ id }) => id);
          const kept = await use?.(transaction, await readLetters(transaction, ids));
          const letters = await transaction.query<Counted>(
            `DELETE FROM dead_letter WHERE id = ANY($1) AND id <> ALL($2) RETURNING ${COUNTED_COLUMNS}`,
            [ids, kept ?? []],
          );
          await this.totals.subtract(transaction, letters);
          return { last: slice.at(-1), removed: letters.length, transaction };
        },
      );
      if (last === undefined) return count;
      count += removed;
      after = last;
      // A slow queue would otherwise leave slice after slice in memory.
      await this.outbox.whenPublished(transaction);
    }
  }
}

function lockSlice(
  transaction: Transaction,
  { condition, values }: Selection,
  after: Position | undefined,
): Promise<Position[]> {
  const [time, id] = [`$${values.length + 1}::bigint`, `$${values.length + 2}::uuid`];
  return transaction.query(
    `WITH locked AS (
       SELECT id, created_time, octet_length(record) AS size FROM dead_letter
       WHERE (${condition}) AND (${time} IS NULL OR (created_time, id) > (${time}, ${id}))
       ORDER BY created_time, id LIMIT ${SLICE_ROWS} FOR UPDATE SKIP LOCKED
     ), summed AS (SELECT *, sum(size) OVER (ORDER BY created_time, id) - size AS before FROM locked)
     SELECT id, created_time AS "createdTime" FROM summed WHERE before < ${SLICE_BYTES} ORDER BY 2, 1`,
    [...values, after?.createdTime, after?.id],
  );
}

function readLetters(transaction: Transaction, ids: readonly Uuid[]): Promise<StoredLetter[]> {
  return transaction.query(
    `SELECT id, kind, topic, record
     FROM dead_letter WHERE id = ANY($1) ORDER BY created_time, received_us, id`,
    [ids],
  );
}
