import type { RuleMessage } from '@thornbill/model';

/** The types by which the platform tells a chain of something that it has stored already. */
const NOTICES = new Set([
  'CONNECT_EVENT',
  'DISCONNECT_EVENT',
  'ACTIVITY_EVENT',
  'INACTIVITY_EVENT',
  'ENTITY_CREATED',
  'ENTITY_UPDATED',
  'ENTITY_DELETED',
  'ENTITY_ASSIGNED',
  'ENTITY_UNASSIGNED',
  'ENTITY_ASSIGNED_FROM_TENANT',
  'ENTITY_ASSIGNED_TO_TENANT',
  'ATTRIBUTES_UPDATED',
  'ATTRIBUTES_DELETED',
  'TIMESERIES_UPDATED',
  'TIMESERIES_DELETED',
  'ALARM_ACK',
  'ALARM_CLEAR',
  'ALARM_DELETE',
  'ALARM_ASSIGNED',
  'ALARM_UNASSIGNED',
  'COMMENT_CREATED',
  'COMMENT_UPDATED',
  'RELATION_ADD_OR_UPDATE',
  'RELATION_DELETED',
  'RELATIONS_DELETED',
  'RPC_QUEUED',
  'RPC_SENT',
  'RPC_DELIVERED',
  'RPC_SUCCESSFUL',
  'RPC_TIMEOUT',
  'RPC_EXPIRED',
  'RPC_FAILED',
  'RPC_DELETED',
]);

/** A node that stores one type of message was given another. */
export class UnsupportedTypeError extends Error {
  /** Nothing is lost with the message, so it makes no dead letter. One with a sender stems from readings. */
  readonly isMoot: boolean;

  constructor({ type, senderId }: RuleMessage) {
    super(`Unsupported message type ${type}`);
    this.isMoot = senderId === undefined && NOTICES.has(type);
  }
}
