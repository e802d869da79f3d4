import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { expiryTime, Metrics, type Tally } from '@thornbill/runtime';
import { setTimeout as sleep } from 'node:timers/promises';
import { SLICE_ROWS } from './compact-slice.js';
import { isDue, readGenerations, retire, seal, uncompacted } from './generations.js';
import { GENERATIONS, rewritingHistory } from './history-lock.js';
import { HistoryThread } from './history-thread.js';
import { ALL_SHARDS, type Shards } from './shards.js';

/** `held up`: a backup or a long query still reads a generation that is ready to go. */
export type Progress = 'working' | 'held up' | 'done';

export interface StorageSizes {
  readonly headBytes: number;
  readonly chunkBytes: number;
  readonly latestBytes: number;
}

const RETRY_PAUSE_MS = 100;
const PATIENCE_MS = 30_000;

const SIZES = `
  SELECT (SELECT sum(pg_total_relation_size(inhrelid))::bigint FROM pg_inherits WHERE inhparent = 'ts_head'::regclass) AS "headBytes",
    pg_total_relation_size('ts_chunk') AS "chunkBytes", pg_total_relation_size('ts_latest') AS "latestBytes"`;

/**
 * Turns the head into chunks. Each step is one short transaction under a history lock, and all
 * its state is in the database: a crash loses nothing, and any process can take the next step.
 * Readers see a point in both places for a while, which gives the same answer.
 */
@Injectable()
export class Compactor {
  private sliceRows = SLICE_ROWS;
  private readonly compactedRows: Tally;

  constructor(
    private readonly database: Database,
    private readonly thread: HistoryThread,
    metrics: Metrics,
  ) {
    this.compactedRows = metrics.counter('samples_compacted_total', 'Samples moved into chunks.');
  }

  /** Retires the generations that are in chunks, and seals the open one if it is time. */
  async rotate(): Promise<void> {
    await this.retire();
    const generations = await readGenerations(this.database);
    if (generations.sealed_slot === null && (await isDue(this.database, generations)))
      await this.seal(generations.open);
  }

  /** These shards' part of the sealed generation. Other processes work on the others meanwhile. */
  async compact(shards: Shards, signal?: AbortSignal): Promise<void> {
    for (const shard of await uncompacted(this.database, shards)) {
      do signal?.throwIfAborted();
      while (await this.compactSlice(shard));
    }
  }

  /** Everything written so far. False if a backup or a long query holds that up. */
  async compactAll(): Promise<boolean> {
    const { open } = await readGenerations(this.database);
    for (let waitedMs = 0; waitedMs < PATIENCE_MS;) {
      const progress = await this.step(open);
      if (progress === 'done') return true;
      if (progress === 'held up')
        await sleep(RETRY_PAUSE_MS).then(() => (waitedMs += RETRY_PAUSE_MS));
      else await this.compact(ALL_SHARDS);
    }
    return false;
  }

  /** One step towards having every generation up to `last` in chunks. */
  async step(last: number): Promise<Progress> {
    const [shard] = await uncompacted(this.database, ALL_SHARDS);
    if (shard !== undefined) return this.compactSlice(shard).then(() => 'working');
    const isRetired = await this.retire();
    const { open, sealed_slot: sealed } = await readGenerations(this.database);
    if (sealed !== null) return 'working';
    if (open > last) return isRetired ? 'done' : 'held up';
    await this.seal(open);
    return 'working';
  }

  /** With indexes. */
  async sizes(): Promise<StorageSizes> {
    const [sizes] = await this.database.query<StorageSizes>(SIZES);
    return sizes as StorageSizes;
  }

  private retire(): Promise<boolean> {
    return rewritingHistory(this.database, GENERATIONS, retire);
  }

  private seal(open: number): Promise<void> {
    return rewritingHistory(this.database, GENERATIONS, async (transaction) => {
      const generations = await readGenerations(transaction);
      if (generations.open === open && generations.sealed_slot === null)
        await seal(transaction, generations);
    });
  }

  /** False once the shard is done. */
  private async compactSlice(shard: number): Promise<boolean> {
    const slice = { shard, maxRows: this.sliceRows, expiryTime: expiryTime() };
    const { rows, isAbsorbed } = await rewritingHistory(this.database, shard, (transaction) =>
      this.thread.run(transaction, 'compactSlice', slice),
    );
    if (rows === 0) return false;
    if (isAbsorbed) this.compactedRows.count += rows;
    // Fewer rows touch fewer chunks, and one row touches one per series.
    this.sliceRows = isAbsorbed
      ? Math.min(Math.max(2 * rows, slice.maxRows / 2), SLICE_ROWS)
      : Math.min(rows, slice.maxRows) / 4;
    this.sliceRows = Math.ceil(this.sliceRows);
    return true;
  }
}
