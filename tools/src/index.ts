export * from './deployment.js';
export * from './servers.js';
export * from './service-process.js';
