import { Global, Module } from '@nestjs/common';
import { ChangeFeedModule } from '@thornbill/change-feed';
import { Lifecycle } from '@thornbill/runtime';
import { AttributeStore } from './attributes/attribute-store.js';
import { Compactor } from './history/compactor.js';
import { HISTORY_WORKER_FILE, HistoryThread } from './history/history-thread.js';
import { LivePublisher } from './live/live-publisher.js';
import { CurrentValues } from './querying/current-values.js';
import { StampedValues } from './querying/stamped-values.js';
import { PostgresTimeSeriesStore } from './series/postgres-time-series-store.js';
import { TimeSeriesStore } from './series/time-series-store.js';
import { StoredClocks } from './stored-clocks.js';
import { TelemetryWriter } from './telemetry-writer.js';

@Global()
@Module({
  imports: [ChangeFeedModule],
  providers: [
    { provide: TimeSeriesStore, useClass: PostgresTimeSeriesStore },
    AttributeStore,
    Compactor,
    {
      provide: HistoryThread,
      useFactory(lifecycle: Lifecycle, workerFile?: string) {
        const thread = new HistoryThread(workerFile);
        lifecycle.add('services', { stop: () => thread.stop() });
        return thread;
      },
      inject: [Lifecycle, { token: HISTORY_WORKER_FILE, optional: true }],
    },
    CurrentValues,
    StampedValues,
    LivePublisher,
    StoredClocks,
    TelemetryWriter,
  ],
  exports: [
    TimeSeriesStore,
    AttributeStore,
    Compactor,
    CurrentValues,
    StampedValues,
    StoredClocks,
    TelemetryWriter,
  ],
})
export class TelemetryModule {}
