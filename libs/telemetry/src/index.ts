export * from './attributes/attribute-store.js';
export * from './owner.js';
export * from './schema.js';
export { type Aggregation, AGGREGATIONS } from './series/aggregation.js';
export * from './series/buckets.js';
export * from './series/time-series-store.js';
export * from './telemetry-writer.js';
export * from './telemetry.module.js';
