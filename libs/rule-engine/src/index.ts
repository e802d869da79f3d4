export * from './nodes/outcome.js';
export * from './nodes/rule-node.js';
export * from './rule-engine.module.js';
