import { Injectable } from '@nestjs/common';
import { Lifecycle } from '@thornbill/runtime';
import { Compactor, TimeSeriesStore } from '@thornbill/telemetry';

const COMPACTION_PAUSE_MS = 10_000;
const EXPIRY_PAUSE_MS = 3600_000;

/** Every tb-core runs these jobs. The database lets one of them work at a time. */
@Injectable()
export class StorageUpkeep {
  constructor(compactor: Compactor, store: TimeSeriesStore, lifecycle: Lifecycle) {
    lifecycle.repeat('compaction', COMPACTION_PAUSE_MS, () => compactor.compactIfDue());
    lifecycle.repeat('time series expiry', EXPIRY_PAUSE_MS, () => store.removeExpired());
  }
}
