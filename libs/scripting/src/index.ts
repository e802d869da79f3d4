export * from './check-script.js';
export * from './js/js-executor.module.js';
export * from './main-thread-guard.js';
export * from './script-results.js';
export * from './script.js';
export * from './scripting.module.js';
export * from './scripts.js';
export * from './tenant-regex.js';
