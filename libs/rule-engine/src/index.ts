export * from './nodes/outcome.js';
export * from './nodes/pending-outcome.js';
export * from './nodes/rule-node.js';
export * from './rule-engine.module.js';
export * from './nodes/derived-message.js';
export * from './nodes/node-catalogue.js';
export * from './nodes/node-state.js';
export * from './nodes/unsupported-type.js';
