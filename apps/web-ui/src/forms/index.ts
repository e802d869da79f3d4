export * from './binding.js';
export * from './code-field.js';
export * from './entity-field.js';
export * from './fields.js';
export * from './form.js';
export * from './queue-field.js';
