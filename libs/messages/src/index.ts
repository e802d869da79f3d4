export * from './cluster.js';
export type { Codec } from './codec.js';
export * from './core.js';
export * from './live.js';
export * from './notifications.js';
export * from './rule-engine.js';
export * from './transport-api.js';
