export * from './coap-transport.module.js';
