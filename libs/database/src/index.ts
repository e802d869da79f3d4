export * from './database-journal.js';
export * from './database.js';
export * from './database.module.js';
export * from './errors.js';
export * from './fence.js';
export * from './open-database.js';
export * from './outbox.js';
export * from './schema.js';
