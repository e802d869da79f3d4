export * from './http-transport.module.js';
