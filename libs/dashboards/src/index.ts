export { type Action, type Command, type SaveTarget, saveTargetOf } from './action.js';
export * from './configuration.js';
export * from './dashboard.js';
export * from './json.js';
export * from './source.js';
export * from './time-window.js';
export * from './widget.js';
