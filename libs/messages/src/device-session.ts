import type { RuleMessage, Uuid } from '@thornbill/model';

/** How often a transport repeats each session's report, unless it has very many. An actor drops one that stays unreported. */
export const SESSION_RENEWAL_MS = 120_000;

/** The whole state of a session, so that a repeat changes nothing. */
export interface SessionReport {
  readonly kind: 'sessionReport';
  readonly sessionId: Uuid;
  readonly serviceId: string;
  readonly openedAt: number;
  /** False for a waiting request, which neither counts towards the limit nor connects the device. */
  readonly isConnection: boolean;
  readonly wantsAttributes: boolean;
  readonly wantsRpc: boolean;
  /** Nothing changed: this is a renewal, or is for a new owner of the partition. */
  readonly isRepeat: boolean;
  /** Lower numbers have been used on this session, and a late reply may still carry one. */
  readonly nextRpcNumber: number;
  /** It will be repeated within this time. */
  readonly renewalMs: number;
}

export interface SessionClosed {
  readonly kind: 'sessionClosed';
  readonly sessionId: Uuid;
  readonly at: number;
  readonly isConnection: boolean;
}

/** When each of a partition's devices, of any tenant, was last heard. */
export interface ActivityReport {
  readonly kind: 'activityReport';
  readonly deviceIds: Uuid[];
  readonly times: number[];
}

export interface AttributeEntry {
  readonly key: string;
  /** As `valueToJson` writes it, which keeps its type. */
  readonly json: string;
  readonly ts: number;
}

/** A change of shared attributes: either updates or deletions. */
export interface AttributeUpdate {
  readonly kind: 'attributeUpdate';
  readonly updated: AttributeEntry[];
  readonly deleted: string[];
}

export interface RpcCall {
  readonly id: Uuid;
  readonly method: string;
  /** Strict JSON. */
  readonly params: string;
  readonly expiresAt: number;
  readonly isOneway: boolean;
  readonly isPersistent: boolean;
}

export interface RpcRequest {
  readonly kind: 'rpcRequest';
  readonly call: RpcCall;
  readonly retries?: number | null;
  /** JSON. */
  readonly additionalInfo?: string | null;
  /** The tb-core on which a REST caller waits. */
  readonly originServiceId?: string | null;
  /** Goes back to the rule engine with the outcome as its data. */
  readonly continuation?: RuleMessage | undefined;
  /** The number under which the partition's last owner sent the call to the device. */
  readonly deliveredAs?: number | null;
  /** Set if a customer's user made the call. */
  readonly callerCustomerId?: Uuid | null;
}

export interface RpcProgress {
  readonly kind: 'rpcProgress';
  readonly number: number;
  /** `sent` awaits an acknowledgement. `unfit` means that the call cannot be encoded for the device. */
  readonly step: 'sent' | 'delivered' | 'replied' | 'unfit';
  readonly text: string;
}

/** The device is no longer this customer's. */
export interface CustomerLeft {
  readonly kind: 'customerLeft';
  readonly customerId: Uuid;
}

export interface RpcRemoved {
  readonly kind: 'rpcRemoved';
  readonly rpcId: Uuid;
}

export interface RpcPush {
  readonly kind: 'rpcPush';
  readonly call: RpcCall;
  readonly number: number;
  /** Whether the actor cares when the call is sent and delivered. */
  readonly wantsProgress: boolean;
}

/** The rule engine's answer to a device's own call. */
export interface RpcAnswer {
  readonly kind: 'rpcAnswer';
  readonly requestId: number;
  readonly text: string;
}

export interface SessionEnd {
  readonly kind: 'sessionEnd';
  readonly cause: 'evicted' | 'undelivered';
}

export interface ToSession {
  readonly kind: 'toSession';
  /** The sender's. A session of another tenant does not hear it. */
  readonly tenantId: Uuid;
  readonly deviceId: Uuid;
  readonly sessionId: string;
  readonly push: AttributeUpdate | RpcPush | RpcAnswer | SessionEnd;
}

/** These `tb_core` partitions have a new owner, who knows none of their sessions. */
export interface SessionsWanted {
  readonly kind: 'sessionsWanted';
  readonly topics: string[];
}

/** For the tb-core on which a REST caller waits. */
export interface RpcOutcome {
  readonly kind: 'rpcOutcome';
  readonly tenantId: Uuid;
  readonly rpcId: Uuid;
  readonly outcome: 'OK' | 'TIMEOUT' | 'NO_ACTIVE_CONNECTION' | 'NOT_FOUND' | 'TOO_MANY_CALLS';
  readonly text: string;
}
