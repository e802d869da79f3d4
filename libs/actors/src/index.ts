export * from './actor-system.js';
export * from './actor.js';
export * from './actors.module.js';
