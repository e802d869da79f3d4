export * from './api.js';
export * from './baseline.js';
export * from './devices/measure-devices.js';
export * from './in-parallel.js';
export * from './ingest.js';
export * from './process-usage.js';
export * from './report.js';
export * from './rest-client.js';
