import { deriveId, type EntityId, type Uuid } from './ids.js';

export const POST_TELEMETRY = 'POST_TELEMETRY_REQUEST';
export const POST_ATTRIBUTES = 'POST_ATTRIBUTES_REQUEST';

export type Metadata = Readonly<Record<string, string>>;

/** What flows through rule chains. Never changed in place: branches and queues share it. */
export interface RuleMessage {
  readonly id: Uuid;
  readonly tenantId: Uuid;
  readonly customerId?: Uuid | undefined;
  readonly originator: EntityId;
  /** The device that uploaded the readings from which this message stems. No node changes it. */
  readonly senderId?: Uuid | undefined;
  readonly type: string;
  /** Creation time, in milliseconds. */
  readonly ts: number;
  /** Fixed at ingress. Between two writes of one value the higher wins, whichever arrives last. */
  readonly receivedUs: number;
  readonly metadata: Metadata;
  readonly data: string;
  /** Where to start. Without a chain, the tenant's root chain; without a node, its first. */
  readonly ruleChainId?: Uuid | undefined;
  readonly ruleNodeId?: Uuid | undefined;
  /** If set, that node has already run, and the message goes on along its links with these labels. */
  readonly labels?: readonly string[] | undefined;
  /** With the label `Failure`, its cause. */
  readonly failure?: string | undefined;
  /** The nodes that wait for nested chains to return, innermost last. */
  readonly callers?: readonly Caller[] | undefined;
  /** Nodes run before it was last queued, so that the loop limit holds across queues. */
  readonly executions?: number | undefined;
  /** Tells apart the copies that a fan-out makes, where their ways can meet again. */
  readonly branch?: Uuid | undefined;
  /** How it came to the node that it is addressed to, in case that node is replaced. */
  readonly cameFrom?: CameFrom | undefined;
  /** Whether a node has changed its body, type or originator, or may have counted it or called another system with it. */
  readonly isAltered?: boolean | undefined;
  /** The calculated fields from which its values stem. They do not take them in again. */
  readonly fieldIds?: readonly Uuid[] | undefined;
}

export interface CameFrom {
  /** The last node that succeeded. Absent at the start of a chain. */
  readonly ruleNodeId?: Uuid | undefined;
  readonly labels: readonly string[];
  /** The other nodes that got the message from there. */
  readonly siblingIds: readonly Uuid[];
}

export interface Caller {
  readonly ruleChainId: Uuid;
  readonly ruleNodeId: Uuid;
}

/**
 * Names one arrival of a message at a node. A replay has the same, and a second arrival by another
 * branch or another call of the chain has not.
 */
export function stepIdOf(message: RuleMessage, id = message.id): Uuid {
  const { branch, callers } = message;
  if (branch === undefined && !callers?.length) return id;
  return deriveId(id, branch ?? '', ...(callers ?? []).map(({ ruleNodeId }) => ruleNodeId));
}

/** Metadata `ts` if it is an integer, otherwise the message's own time. */
export function eventTimeOf(message: RuleMessage): number {
  const { ts } = message.metadata;
  const parsed = ts ? Number(ts) : NaN;
  return Number.isSafeInteger(parsed) ? parsed : message.ts;
}

/** The nodes by which chains call each other. Storage knows them too, to keep their references right. */
export const CHAIN_INPUT_NODE = 'org.thingsboard.rule.engine.flow.TbRuleChainInputNode';
export const CHAIN_OUTPUT_NODE = 'org.thingsboard.rule.engine.flow.TbRuleChainOutputNode';
/** The engine runs it at the start of a chain that has none of its own. */
export const MODEL_FILTER_NODE =
  'org.thingsboard.rule.engine.transform.TbTransformAndModelFilterMsgNode';
export const MESSAGE_TYPE_SWITCH_NODE = 'org.thingsboard.rule.engine.filter.TbMsgTypeSwitchNode';
export const DELAY_NODE = 'org.thingsboard.rule.engine.delay.TbMsgDelayNode';
/** It runs the alarm rules of a device's profile. */
export const DEVICE_PROFILE_NODE = 'org.thingsboard.rule.engine.profile.TbDeviceProfileNode';
