export * from './assign-owners.js';
export * from './partition-of.js';
