export * from './core.module.js';
export { SOCKET_COMMANDS } from './websocket/commands.js';
