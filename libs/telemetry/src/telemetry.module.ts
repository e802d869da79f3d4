import { Global, Module } from '@nestjs/common';
import { AttributeStore } from './attributes/attribute-store.js';
import { Compactor } from './history/compactor.js';
import { LivePublisher } from './live/live-publisher.js';
import { CurrentValues } from './querying/current-values.js';
import { PostgresTimeSeriesStore } from './series/postgres-time-series-store.js';
import { TimeSeriesStore } from './series/time-series-store.js';
import { TelemetryWriter } from './telemetry-writer.js';

@Global()
@Module({
  providers: [
    { provide: TimeSeriesStore, useClass: PostgresTimeSeriesStore },
    AttributeStore,
    Compactor,
    CurrentValues,
    LivePublisher,
    TelemetryWriter,
  ],
  exports: [TimeSeriesStore, AttributeStore, Compactor, CurrentValues, TelemetryWriter],
})
export class TelemetryModule {}
