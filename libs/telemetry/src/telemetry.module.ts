import { Global, Module } from '@nestjs/common';
import { AttributeStore } from './attributes/attribute-store.js';
import { LivePublisher } from './live/live-publisher.js';
import { PostgresTimeSeriesStore } from './series/postgres-time-series-store.js';
import { TimeSeriesStore } from './series/time-series-store.js';
import { TelemetryWriter } from './telemetry-writer.js';

@Global()
@Module({
  providers: [
    { provide: TimeSeriesStore, useClass: PostgresTimeSeriesStore },
    AttributeStore,
    LivePublisher,
    TelemetryWriter,
  ],
  exports: [TimeSeriesStore, AttributeStore, TelemetryWriter],
})
export class TelemetryModule {}
