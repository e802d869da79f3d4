import { serverErrorOf, type Sql, type Statement } from '@thornbill/database';
import { BadInputError, TooLargeError } from '@thornbill/model';
import { Fifo } from '@thornbill/runtime';

/** Of the values in one answer, as JSON. */
export const MAX_READ_BYTES = 32 * 1024 * 1024;
export const MAX_READ_POINTS = 1_000_000;
/** A read beyond this needs one of the process's few slots. */
const SMALL_READ_BYTES = 2 * 1024 * 1024;
const LARGE_READS_AT_ONCE = 2;
const POINT_BYTES = 64;
const ROW_BYTES = 32;
/** Raised by `refuse_read`. */
const READ_REFUSED = 'TB020';

export class ReadTooLargeError extends TooLargeError {
  constructor() {
    super(
      `The values come to over ${MAX_READ_BYTES / 2 ** 20} MiB: ask for fewer keys, entities or points`,
    );
  }
}

class TooManyPointsError extends BadInputError {
  constructor(maxPoints: number) {
    super(`The result has over ${maxPoints} points: lower the limit or shorten the range`);
  }
}

class NoSlotError extends Error {}

let freeSlots = LARGE_READS_AT_ONCE;
const waitingForSlot = new Fifo<() => void>();

/** Bounds the memory of one answer, and of all that a process is putting together. */
export class ReadBudget {
  private bytes = 0;
  private points = 0;
  private hasSlot = false;

  private constructor(private readonly maxPoints: number) {}

  /**
   * `read` may run twice: one that turns out large while no slot is free drops what it has, and
   * starts again in its turn. It must pass its budget on, and not ask for another.
   */
  static async run<Result>(
    read: (budget: ReadBudget) => Promise<Result>,
    maxPoints = MAX_READ_POINTS,
  ): Promise<Result> {
    let budget = new ReadBudget(maxPoints);
    try {
      return await read(budget);
    } catch (error) {
      if (!(error instanceof NoSlotError)) throw error;
      if (freeSlots > 0) freeSlots--;
      else await new Promise<void>((resolve) => waitingForSlot.push(resolve));
      budget = new ReadBudget(maxPoints);
      budget.hasSlot = true;
      return await read(budget);
    } finally {
      if (budget.hasSlot) {
        const next = waitingForSlot.shift();
        if (next === undefined) freeSlots++;
        else next();
      }
    }
  }

  spend(bytes: number, points = 0): void {
    this.bytes += bytes;
    this.points += points;
    if (this.bytes > MAX_READ_BYTES) throw new ReadTooLargeError();
    if (this.points > this.maxPoints) throw new TooManyPointsError(this.maxPoints);
    if (this.bytes + this.points * POINT_BYTES > SMALL_READ_BYTES) this.takeSlot();
  }

  /** Runs a statement made by `bounded`. */
  async query<Row>(sql: Sql, statement: Statement, values: unknown[]): Promise<Row[]> {
    const maxBytes = (this.hasSlot ? MAX_READ_BYTES : SMALL_READ_BYTES) - this.bytes;
    let rows: (Row & { bytes: number })[];
    try {
      rows = await queryBounded(sql, statement, values, maxBytes);
    } catch (error) {
      if (this.hasSlot || !(error instanceof ReadTooLargeError)) throw error;
      this.takeSlot();
      return this.query(sql, statement, values);
    }
    this.spend(rows.reduce((most, { bytes }) => Math.max(most, bytes), 0));
    return rows;
  }

  private takeSlot(): void {
    if (this.hasSlot) return;
    if (freeSlots === 0) throw new NoSlotError();
    freeSlots--;
    this.hasSlot = true;
  }
}

/**
 * A `SELECT` that the database gives up as soon as `column` has come to too many bytes. The bound
 * is the parameter after the last one of `select`, which has that many `parameters`.
 */
export function bounded(select: string, parameters: number, column = 'stored'): string {
  return `
    SELECT * FROM (
      SELECT *, sum(coalesce(octet_length(${column}), 0) + ${ROW_BYTES}) OVER (ROWS UNBOUNDED PRECEDING) AS bytes
      FROM (${select} OFFSET 0) AS found
    ) AS found WHERE bytes <= $${parameters + 1} OR refuse_read()`;
}

export async function queryBounded<Row>(
  sql: Sql,
  statement: Statement,
  values: unknown[],
  maxBytes = MAX_READ_BYTES,
): Promise<Row[]> {
  try {
    return await sql.query<Row>(statement, [...values, maxBytes]);
  } catch (error) {
    throw serverErrorOf(error)?.code === READ_REFUSED ? new ReadTooLargeError() : error;
  }
}
