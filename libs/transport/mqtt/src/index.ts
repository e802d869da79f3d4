export * from './mqtt-transport.module.js';
