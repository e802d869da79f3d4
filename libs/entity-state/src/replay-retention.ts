import { Injectable } from '@nestjs/common';
import { Database, type Sql } from '@thornbill/database';

const KEPT_ROUNDS = 30;
const ROUNDS_PER_SWEEP = 10;
const SLICE_ROWS = 5000;

/** SQL for the round until which a record that is written now must last. */
export const KEPT_UNTIL = `(SELECT round + ${KEPT_ROUNDS} FROM replay_round)`;

const SLICE_END = `
  SELECT max(received_us) AS last FROM (
    SELECT received_us FROM replay_record WHERE received_us > $1 ORDER BY received_us LIMIT ${SLICE_ROWS}
  ) AS slice`;

// One look-up each: for a list, a table that has grown since it was analysed would be read whole.
const AGEING = `
  SELECT found.ctid FROM unnest($1::bigint[]) AS wanted (us), LATERAL (
    SELECT ctid FROM replay_record WHERE received_us = us AND kept_until < ${KEPT_UNTIL} - ${KEPT_ROUNDS / 2} OFFSET 0
  ) AS found`;

/** For messages that leave a table for a queue: their records must last until they have come through. */
export async function renewReplayRecords(
  transaction: Sql,
  receivedUs: readonly number[],
): Promise<void> {
  await transaction.query(
    `UPDATE replay_record SET kept_until = ${KEPT_UNTIL} WHERE ctid = ANY (ARRAY(
       SELECT ctid FROM replay_record WHERE ctid = ANY (ARRAY(${AGEING}))
       ORDER BY message_id, step_id FOR UPDATE))`,
    [receivedUs],
  );
}

/**
 * Keeps each replay record for as long as its message can come again, without asking a clock.
 *
 * A round ends when every queue has committed all that it held at the round's start. So a second
 * copy of a message falls behind the first by at most a round for each queue that it passes, and a
 * record lasts that many rounds and a margin. A copy that rests in a table keeps the record alive.
 */
@Injectable()
export class ReplayRetention {
  constructor(private readonly database: Database) {}

  async currentRound(): Promise<number> {
    const [row] = await this.database.query<{ round: number }>('SELECT round FROM replay_round');
    return row?.round ?? 0;
  }

  /** `restingIn` names the tables besides that of held messages. Each has an indexed `received_us`. */
  async endRound(round: number, restingIn: readonly string[]): Promise<void> {
    await this.database.query('UPDATE replay_round SET round = round + 1 WHERE round = $1', [
      round,
    ]);
    if (round % ROUNDS_PER_SWEEP === 0) await this.sweep(round, ['held_message', ...restingIn]);
  }

  private async sweep(round: number, tables: readonly string[]): Promise<void> {
    const noCopy = tables.map(
      (table) => `NOT EXISTS (SELECT FROM ${table} WHERE received_us = record.received_us)`,
    );
    for (let after = Number.MIN_SAFE_INTEGER; ;) {
      const [slice] = await this.database.query<{ last: number | null }>(SLICE_END, [after]);
      const last = slice?.last ?? null;
      if (last === null) return;
      await this.database.query(
        `DELETE FROM replay_record AS record
         WHERE received_us > $1 AND received_us <= $2 AND kept_until <= $3 AND ${noCopy.join(' AND ')}`,
        [after, last, round],
      );
      after = last;
    }
  }
}
