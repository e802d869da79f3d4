import { Injectable } from '@nestjs/common';
import { Topics } from '@thornbill/queue';
import { Jobs, Mutex } from '@thornbill/runtime';
import {
  ATTRIBUTE_LOG_LIFE_MS,
  AttributeStore,
  Compactor,
  type Shards,
  shareOfShards,
  TimeSeriesStore,
} from '@thornbill/telemetry';

const COMPACTION_PERIOD_MS = 10_000;
const EXPIRY_PERIOD_MS = 3600_000;

/** Each tb-core looks after the shards of history that go with its partitions. */
@Injectable()
export class StorageUpkeep {
  constructor(
    compactor: Compactor,
    store: TimeSeriesStore,
    attributes: AttributeStore,
    { coreQueue }: Topics,
    jobs: Jobs,
  ) {
    const addSharded = (
      name: string,
      periodMs: number,
      work: (shards: Shards, signal: AbortSignal) => Promise<void>,
    ): void => {
      // One partition at a time, to leave the database's connections to others.
      const turns = new Mutex();
      jobs.add({
        name,
        periodMs,
        scope: { partitionsOf: coreQueue },
        run: (signal, partition) =>
          turns.run(() => work(shareOfShards(partition, coreQueue.partitions), signal)),
      });
    };
    jobs.add({
      name: 'head rotation',
      periodMs: COMPACTION_PERIOD_MS,
      scope: 'cluster',
      run: () => compactor.rotate(),
    });
    jobs.add({
      name: 'attribute log',
      periodMs: ATTRIBUTE_LOG_LIFE_MS,
      scope: 'cluster',
      run: () => attributes.trimLog(),
    });
    addSharded('compaction', COMPACTION_PERIOD_MS, (shards, signal) =>
      compactor.compact(shards, signal),
    );
    addSharded('time series expiry', EXPIRY_PERIOD_MS, (shards, signal) =>
      store.removeExpired(shards, signal),
    );
  }
}
