import { Injectable } from '@nestjs/common';
import { Jobs } from '@thornbill/runtime';
import { Compactor, TimeSeriesStore } from '@thornbill/telemetry';

const COMPACTION_PERIOD_MS = 10_000;
const EXPIRY_PERIOD_MS = 3600_000;

@Injectable()
export class StorageUpkeep {
  constructor(compactor: Compactor, store: TimeSeriesStore, jobs: Jobs) {
    jobs.add({
      name: 'compaction',
      periodMs: COMPACTION_PERIOD_MS,
      scope: 'cluster',
      run: (signal) => compactor.compactIfDue(signal),
    });
    jobs.add({
      name: 'time series expiry',
      periodMs: EXPIRY_PERIOD_MS,
      scope: 'cluster',
      run: (signal) => store.removeExpired(signal),
    });
  }
}
