export * from './entity-state-table.js';
export * from './entity-state.module.js';
export * from './entity-states.js';
export * from './held/held-lanes.js';
export * from './held/held-message-table.js';
export * from './held/held-message.js';
export * from './replay-retention.js';
export * from './step.js';
