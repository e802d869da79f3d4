import { Injectable } from '@nestjs/common';
import { Database, type Sql } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { Metrics, type Tally } from '@thornbill/runtime';
import { setTimeout as sleep } from 'node:timers/promises';
import { absorbRuns } from './absorb-runs.js';
import type { Run } from './chunk-table.js';
import { advance, type Generations, isDue, readGenerations, retire, seal } from './generations.js';
import { addRow, type HeadRow, readGeneration, SLICE_ROWS } from './head-table.js';
import { rewritingHistory } from './history-lock.js';
import type { StoredPoint } from './stored-point.js';

/** `held up`: a backup or a long query still reads a generation that is ready to go. */
export type Progress = 'working' | 'held up' | 'done';

export interface StorageSizes {
  readonly headBytes: number;
  readonly chunkBytes: number;
  readonly latestBytes: number;
}

const SLICE_SERIES = 500;
const MAX_LATE_ROUNDS = 8;
const RETRY_PAUSE_MS = 100;
const PATIENCE_MS = 30_000;

const SIZES = `
  SELECT pg_total_relation_size('ts_head_0') + pg_total_relation_size('ts_head_1') AS "headBytes",
    pg_total_relation_size('ts_chunk') AS "chunkBytes", pg_total_relation_size('ts_latest') AS "latestBytes"`;

/**
 * Turns the head into chunks. Each step is one short transaction under the history lock, and all
 * its state is in the database: a crash loses nothing, and any process can take the next step.
 * Readers see a point in both places for a while, which gives the same answer.
 */
@Injectable()
export class Compactor {
  private sliceRows = SLICE_ROWS;
  private readonly compactedRows: Tally;

  constructor(
    private readonly database: Database,
    metrics: Metrics,
  ) {
    this.compactedRows = metrics.counter('samples_compacted_total', 'Samples moved into chunks.');
  }

  async compactIfDue(signal?: AbortSignal): Promise<void> {
    const generations = await readGenerations(this.database);
    const seals = generations.sealed_is === 'gone';
    if (seals && !(await isDue(this.database, generations))) return;
    await this.work(seals ? generations.open : generations.open - 1, signal);
  }

  /** Everything written so far. False if a backup or a long query holds that up. */
  async compactAll(): Promise<boolean> {
    const { open } = await readGenerations(this.database);
    for (let waitedMs = 0; waitedMs < PATIENCE_MS; waitedMs += RETRY_PAUSE_MS) {
      if ((await this.work(open)) === 'done') return true;
      await sleep(RETRY_PAUSE_MS);
    }
    return false;
  }

  /** One step towards having every generation up to `last` in chunks. */
  step(last: number): Promise<Progress> {
    return rewritingHistory(this.database, async (transaction) => {
      const generations = await readGenerations(transaction);
      switch (generations.sealed_is) {
        case 'gone':
          if (generations.open > last) return 'done';
          await seal(transaction);
          return 'working';
        case 'compacting':
          await this.compactSlice(transaction, generations);
          return 'working';
        case 'retiring':
          return (await retire(transaction, generations)) ? 'working' : 'held up';
      }
    });
  }

  /** With indexes. */
  async sizes(): Promise<StorageSizes> {
    const [sizes] = await this.database.query<StorageSizes>(SIZES);
    return sizes as StorageSizes;
  }

  private async work(last: number, signal?: AbortSignal): Promise<Progress> {
    let progress: Progress = 'working';
    while (progress === 'working') {
      signal?.throwIfAborted();
      progress = await this.step(last);
    }
    return progress;
  }

  private async compactSlice(transaction: Sql, generations: Generations): Promise<void> {
    const rows = await readGeneration(
      transaction,
      generations.open - 1,
      generations,
      this.sliceRows,
    );
    const { runs, taken } = toRuns(rows);
    let late = await absorbRuns(transaction, runs);
    for (let round = 0; round < MAX_LATE_ROUNDS && late.length > 0; round++)
      late = await absorbRuns(transaction, late);
    if (late.length > 0) {
      // Points strewn over many chunks. Fewer rows touch fewer, and one row touches one per series.
      this.sliceRows = Math.ceil(Math.min(taken, this.sliceRows) / 4);
      return;
    }
    this.sliceRows = Math.min(2 * taken, SLICE_ROWS) || SLICE_ROWS;
    this.compactedRows.count += taken;
    await advance(transaction, rows[taken - 1]);
  }
}

/** Takes the rows of whole entities until there are enough series for a slice. */
function toRuns(rows: readonly HeadRow[]): { runs: Run[]; taken: number } {
  const runs: Run[] = [];
  let taken = 0;
  while (taken < rows.length && runs.length < SLICE_SERIES) {
    const entityId = rows[taken]?.entity_id as Uuid;
    const series = new Map<string, StoredPoint[]>();
    for (let row = rows[taken]; row?.entity_id === entityId; row = rows[++taken])
      addRow(series, row);
    for (const [keyId, points] of series) runs.push({ entityId, keyId: Number(keyId), points });
  }
  return { runs, taken };
}
