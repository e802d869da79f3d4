export { BATCH_WEIGHT, weightOf } from './batch-weight.js';
export { ATTRIBUTE_LOG_LIFE_MS } from './attributes/attribute-log.js';
export * from './attributes/attribute-store.js';
export * from './history/compactor.js';
export { HISTORY_WORKER_FILE } from './history/history-thread.js';
export { type IdRange, type Shards, shareOfShards } from './history/shards.js';
export { ALL_TIME, type TimeRange } from './history/ranges.js';
export * from './live/live-feed.js';
export * from './owner.js';
export {
  bounded,
  MAX_READ_BYTES,
  MAX_READ_POINTS,
  ReadBudget,
  ReadTooLargeError,
} from './read-budget.js';
export * from './schema.js';
export * from './series/buckets.js';
export { FUTURE_MARGIN_MS, isOutranked } from './series/latest-order.js';
export * from './series/read-each.js';
export { readRows, rowsOf, type SeriesRow } from './series/read-rows.js';
export * from './series/time-series-store.js';
export * from './stored-clocks.js';
export * from './telemetry-writer.js';
export * from './telemetry.module.js';
export * from './querying/current-values.js';
export * from './querying/entity-sql.js';
export * from './querying/stamped-values.js';
export * from './querying/value-sql.js';
export * from './querying/values-text.js';
export * from './viewing/aggregate-clipped.js';
export * from './viewing/custody.js';
export * from './viewing/inherited-custody.js';
export { Sight } from './viewing/sight.js';
export * from './viewing/viewer-sql.js';
export * from './viewing/viewer.js';
export * from './viewing/window.js';
