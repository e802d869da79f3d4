export * from './discovery.js';
export * from './discovery.module.js';
export * from './partition-service.js';
export * from './single-node-discovery.js';
