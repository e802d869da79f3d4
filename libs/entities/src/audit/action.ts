import type { EntityId, Metadata, Uuid } from '@thornbill/model';
import { type Document, table } from '../common/table.js';

/** What a user can do, and the type of the rule engine message that it raises. */
export const ACTION_MESSAGES = {
  ADDED: 'ENTITY_CREATED',
  UPDATED: 'ENTITY_UPDATED',
  DELETED: 'ENTITY_DELETED',
  ASSIGNED_TO_CUSTOMER: 'ENTITY_ASSIGNED',
  UNASSIGNED_FROM_CUSTOMER: 'ENTITY_UNASSIGNED',
  ASSIGNED_TO_TENANT: 'ENTITY_ASSIGNED_TO_TENANT',
  ATTRIBUTES_UPDATED: 'ATTRIBUTES_UPDATED',
  ATTRIBUTES_DELETED: 'ATTRIBUTES_DELETED',
  TIMESERIES_UPDATED: 'TIMESERIES_UPDATED',
  TIMESERIES_DELETED: 'TIMESERIES_DELETED',
  RELATION_ADD_OR_UPDATE: 'RELATION_ADD_OR_UPDATE',
  RELATION_DELETED: 'RELATION_DELETED',
  RELATIONS_DELETED: 'RELATIONS_DELETED',
  ALARM_ACK: 'ALARM_ACK',
  ALARM_CLEAR: 'ALARM_CLEAR',
  ALARM_DELETE: 'ALARM_DELETE',
  ALARM_ASSIGNED: 'ALARM_ASSIGNED',
  ALARM_UNASSIGNED: 'ALARM_UNASSIGNED',
  ADDED_COMMENT: 'COMMENT_CREATED',
  UPDATED_COMMENT: 'COMMENT_UPDATED',
  DELETED_COMMENT: null,
  CREDENTIALS_UPDATED: null,
  ACTIVATED: null,
  SUSPENDED: null,
  RPC_CALL: null,
  REST_API_RULE_ENGINE_CALL: null,
  LOGIN: null,
  LOGOUT: null,
  LOCKOUT: null,
} as const;

export type ActionType = keyof typeof ACTION_MESSAGES;

export interface Action {
  readonly type: ActionType;
  readonly entityId: EntityId;
  readonly entityName?: string | null;
  /** The entity's, whose rule engine hears of the action. The user's own if left out. */
  readonly tenantId?: Uuid | null;
  readonly customerId?: Uuid | null;
  /** Saves looking up the profile of a device or an asset. */
  readonly profileId?: Uuid | undefined;
  /** The audit entry's `actionData`. */
  readonly data?: Document;
  /** Without it the rule engine is not told. The user's metadata is added. */
  readonly message?: { readonly data: string; readonly metadata?: Metadata };
}

export interface AuditEntry {
  readonly id: Uuid;
  readonly createdTime: number;
  /** The user's: null for a system administrator. */
  readonly tenantId: Uuid | null;
  readonly customerId: Uuid | null;
  readonly entityType: EntityId['entityType'];
  readonly entityId: Uuid;
  readonly entityName: string | null;
  readonly userId: Uuid;
  readonly userName: string;
  /** Who had logged in as that user. */
  readonly impersonatorId: Uuid | null;
  readonly impersonatorName: string | null;
  readonly actionType: ActionType;
  readonly actionData: Document;
  readonly actionStatus: 'SUCCESS' | 'FAILURE';
  readonly actionFailureDetails: string;
}

export const auditTable = table<AuditEntry>(
  'audit_log',
  {
    id: 'uuid',
    createdTime: 'bigint',
    tenantId: 'uuid',
    customerId: 'uuid',
    entityType: 'text',
    entityId: 'uuid',
    entityName: 'text',
    userId: 'uuid',
    userName: 'text',
    impersonatorId: 'uuid',
    impersonatorName: 'text',
    actionType: 'text',
    actionData: 'json',
    actionStatus: 'text',
    actionFailureDetails: 'text',
  },
  ['id'],
);
