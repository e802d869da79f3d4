// For tests that only call the API: the whole library would make each of them load Nest.
export * from './in-parallel.js';
export * from './rest-client.js';
