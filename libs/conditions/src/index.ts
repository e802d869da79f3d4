export * from './matches.js';
export * from './operand.js';
export * from './predicate.js';
export * from './predicate-sql.js';
export * from './schedule.js';
export * from './time-units.js';
