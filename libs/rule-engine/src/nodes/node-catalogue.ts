import type { EntityId } from '@thornbill/model';
import { type ConfiguredNode, missingSecrets, type NodeType, NodeTypes } from '@thornbill/rules';
import { z } from 'zod';
import { unreadKeys } from './ignored-settings.js';
import { FAILURE_LABEL } from './outcome.js';
import {
  descriptorOf,
  type NodeBehaviour,
  type NodeClass,
  type NodeContext,
  type OldConfiguration,
} from './rule-node.js';

const MAX_NAMED_SETTINGS = 20;

/** Trying again cannot help: only saving the chain with another definition can. */
export class NodeDefinitionError extends Error {}

/** Names fields, and never their values. */
export function describeIssues({ issues }: z.ZodError): string {
  return issues.map(({ path, message }) => [...path, message].join(': ')).join('; ');
}

/** The node types that this build can run. */
export class NodeCatalogue extends NodeTypes {
  private readonly classes: ReadonlyMap<string, NodeClass>;
  private described: NodeType[] | undefined;

  constructor(classes: readonly NodeClass[]) {
    super();
    this.classes = new Map(classes.map((node) => [descriptorOf(node).type, node]));
  }

  all(): readonly NodeType[] {
    return (this.described ??= [...this.classes.values()].map(describe));
  }

  upgrade<Node extends ConfiguredNode>(node: Node): Node {
    const known = this.classes.get(node.type);
    const { upgrades = [], hasQueueName } = known ? descriptorOf(known) : {};
    if (node.configurationVersion >= upgrades.length || typeof node.configuration !== 'object')
      return node;
    const configuration = structuredClone(node.configuration ?? {}) as OldConfiguration;
    for (const step of upgrades.slice(node.configurationVersion)) step(configuration);
    const upgraded = { ...node, configuration, configurationVersion: upgrades.length };
    // Before it became a field of the node, the queue was a key of its configuration.
    if (!hasQueueName || !('queueName' in configuration)) return upgraded;
    const { queueName, ...rest } = configuration;
    return {
      ...upgraded,
      configuration: rest,
      queueName: typeof queueName === 'string' ? queueName : node.queueName,
    };
  }

  typesWithoutInput(): string[] {
    const descriptors = [...this.classes.values()].map(descriptorOf);
    return descriptors.filter(({ hasInput }) => hasInput === false).map(({ type }) => type);
  }

  actsOnce({ type }: ConfiguredNode): boolean {
    const known = this.classes.get(type);
    return known !== undefined && descriptorOf(known).actsOnce === true;
  }

  originatorOf(node: ConfiguredNode): EntityId | undefined {
    const parsed = this.parse(node);
    if (typeof parsed === 'string') return undefined;
    return descriptorOf(parsed.Node).originator?.(parsed.configuration);
  }

  async problemWith(node: ConfiguredNode): Promise<string | undefined> {
    const parsed = this.parse(node);
    if (typeof parsed === 'string') return parsed;
    const descriptor = descriptorOf(parsed.Node);
    try {
      await descriptor.check?.(parsed.configuration, node);
    } catch (error) {
      if (error instanceof NodeDefinitionError) return error.message;
      throw error;
    }
    const schema = this.all().find(({ type }) => type === node.type)?.configurationSchema ?? {};
    const ignored = [
      ...unreadKeys(this.upgrade(node).configuration, schema, descriptor.harmless),
      ...(descriptor.ignores?.(parsed.configuration) ?? []),
    ];
    if (ignored.length === 0) return undefined;
    return `The node runs, but ignores ${ignored.slice(0, MAX_NAMED_SETTINGS).join(', ')}`;
  }

  create(node: ConfiguredNode, context: NodeContext): NodeBehaviour {
    const parsed = this.parse(node);
    if (typeof parsed === 'string') throw new NodeDefinitionError(parsed);
    // The decorator has tied this schema to this constructor.
    return new parsed.Node(parsed.configuration as never, context);
  }

  private parse(node: ConfiguredNode): { Node: NodeClass; configuration: unknown } | string {
    const Node = this.classes.get(node.type);
    if (Node === undefined) return `The node type ${node.type} is not available`;
    const missing = missingSecrets(node.configuration);
    if (missing.length > 0) return `The node needs a secret: enter ${missing.join(', ')}`;
    const { data, error } = descriptorOf(Node).configuration.safeParse(
      this.upgrade(node).configuration ?? {},
    );
    if (error === undefined) return { Node, configuration: data };
    return `The node's configuration is invalid: ${describeIssues(error)}`;
  }
}

function describe(node: NodeClass): NodeType {
  const {
    type,
    name,
    category,
    description,
    hasCustomLabels = false,
    hasInput = true,
    hasQueueName = false,
    isSingleton = false,
    configuration,
    defaults = { version: 0 },
    upgrades = [],
    labels,
  } = descriptorOf(node);
  return {
    type,
    name,
    category,
    description,
    hasCustomLabels,
    hasInput,
    hasQueueName,
    isSingleton,
    labels: [...labels, FAILURE_LABEL],
    configurationVersion: upgrades.length,
    defaultConfiguration: defaults,
    configurationSchema: z.toJSONSchema(configuration, { io: 'input', unrepresentable: 'any' }),
  };
}
