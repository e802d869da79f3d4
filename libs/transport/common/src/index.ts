export type { Device, Protocol } from './device.js';
export * from './refusals.js';
export type { Session, SessionOwner } from './sessions.js';
export type { Upload, UploadKind } from './to-rule-messages.js';
export * from './transport.module.js';
export * from './transport-service.js';
export type { Receipt } from './uploads.js';
