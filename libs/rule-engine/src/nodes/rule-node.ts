import type { Abstract, Type } from '@nestjs/common';
import type { Scope } from '@thornbill/entities';
import type { RuleMessage, UsageFeature, Uuid } from '@thornbill/model';
import type { z } from 'zod';
import type { Outcome } from './outcome.js';

/** What a node does. Messages reach it in order, and it may work on many at once. */
export interface NodeBehaviour {
  /** If it fails, it is tried again, while messages wait. */
  start?(): Promise<void>;

  /** Resolves only once whatever it wrote is durable. Throwing is a `Failure`. */
  onMessage(message: RuleMessage): Outcome | Promise<Outcome>;

  stop?(): void | Promise<void>;
}

export interface TenantOptions {
  readonly castNumericStrings: boolean;
  /** Those whose quota for this month is used up. */
  readonly disabledFeatures: readonly UsageFeature[];
}

/** All that a node can reach. */
export interface NodeContext {
  readonly nodeId: Uuid;
  readonly tenantId: Uuid;
  /** The chain's tenant, and the only scope that a node ever has. */
  readonly scope: Scope;
  /** Always current: read it at each use. */
  readonly tenant: TenantOptions;
  use<Service>(service: Type<Service> | Abstract<Service>): Service;
}

export interface NodeDescriptor<Configuration = unknown> {
  /** ThingsBoard's class name, by which exported chains name the node. */
  readonly type: string;
  readonly name: string;
  readonly category: 'FILTER' | 'ENRICHMENT' | 'TRANSFORMATION' | 'ACTION' | 'EXTERNAL' | 'FLOW';
  readonly description: string;
  /** Besides `Failure`, which any node can give. */
  readonly labels: readonly string[];
  readonly configuration: z.ZodType<Configuration>;
}

export type NodeClass<Configuration = never> = new (
  configuration: Configuration,
  context: NodeContext,
) => NodeBehaviour;

const descriptors = new WeakMap<NodeClass, NodeDescriptor>();

/** Declares a node. Its constructor gets the configuration as the schema has parsed it. */
export function RuleNode<Configuration>(
  descriptor: NodeDescriptor<Configuration>,
): (node: NodeClass<Configuration>) => void {
  return (node) => {
    descriptors.set(node, descriptor);
  };
}

export function descriptorOf(node: NodeClass): NodeDescriptor {
  const descriptor = descriptors.get(node);
  if (descriptor === undefined) throw new Error(`${node.name} lacks @RuleNode`);
  return descriptor;
}
