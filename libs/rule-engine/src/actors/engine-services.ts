import type { ActorRef } from '@thornbill/actors';
import type { QueueRoute, Uuid } from '@thornbill/model';
import type { LifecycleEvent } from '@thornbill/notifications';
import type { UsageCounter } from '@thornbill/queue';
import type { EventRecorder, RuleChainDefinition } from '@thornbill/rules';
import type { NodeCatalogue } from '../nodes/node-catalogue.js';
import type { NodeContext, TenantOptions } from '../nodes/rule-node.js';
import type { Requeue } from '../requeue.js';
import type { Branch } from '../delivery.js';
import type { NodeStats } from './mail.js';

export interface EngineOptions extends TenantOptions {
  readonly queues: readonly QueueRoute[];
  /** The loop limit. */
  readonly maxNodeExecutions: number;
}

export interface TenantDefinition extends EngineOptions {
  readonly chains: readonly RuleChainDefinition[];
}

/** What the actors need from outside their tree. Loads wait out an outage. */
export interface EngineServices {
  readonly serviceId: string;
  readonly requeue: Pick<Requeue, 'send' | 'sendIn' | 'partitionName' | 'owns'>;
  readonly events: Pick<EventRecorder, 'record' | 'error' | 'debug'>;
  /** Fires the tenant's notification rules, in the background. */
  readonly announce: (event: LifecycleEvent) => void;
  readonly catalogue: NodeCatalogue;
  readonly stats: ActorRef<NodeStats>;
  readonly usage: Pick<UsageCounter, 'of'>;
  readonly use: NodeContext['use'];
  /** The tenants whose chains must run even if no message comes for them. */
  tenantIds(): Promise<readonly Uuid[]>;
  /** Null if the tenant is gone. */
  loadTenant(tenantId: Uuid): Promise<TenantDefinition | null>;
}

/** What a tenant's chains and nodes share. */
export interface TenantContext {
  readonly tenantId: Uuid;
  readonly services: EngineServices;
  readonly options: EngineOptions;
  readonly self: ActorRef<Branch>;
}
