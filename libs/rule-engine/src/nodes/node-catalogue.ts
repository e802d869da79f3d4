import type { RuleNodeDefinition } from '@thornbill/entities';
import { descriptorOf, type NodeBehaviour, type NodeClass, type NodeContext } from './rule-node.js';

/** Trying again cannot help: only saving the chain with another definition can. */
export class NodeDefinitionError extends Error {}

/** The node types that this engine can run. */
export class NodeCatalogue {
  private readonly classes: ReadonlyMap<string, NodeClass>;

  constructor(classes: readonly NodeClass[]) {
    this.classes = new Map(classes.map((node) => [descriptorOf(node).type, node]));
  }

  create({ type, configuration }: RuleNodeDefinition, context: NodeContext): NodeBehaviour {
    const Node = this.classes.get(type);
    if (Node === undefined) throw new NodeDefinitionError(`The node type ${type} is not available`);
    const parsed = descriptorOf(Node).configuration.safeParse(configuration ?? {});
    if (!parsed.success) {
      const problems = parsed.error.issues.map(({ path, message }) =>
        [...path, message].join(': '),
      );
      throw new NodeDefinitionError(`The node's configuration is invalid: ${problems.join('; ')}`);
    }
    // The decorator has tied this schema to this constructor.
    return new Node(parsed.data as never, context);
  }
}
