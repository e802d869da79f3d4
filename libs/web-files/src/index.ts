export * from './web-files.module.js';
