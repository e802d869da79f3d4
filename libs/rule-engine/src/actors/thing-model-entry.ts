import { MODEL_FILTER_NODE } from '@thornbill/model';
import { reachesNode, type RuleChainDefinition } from '@thornbill/rules';
import { SUCCESS_LABEL } from '../nodes/outcome.js';

/**
 * A profile's thing model holds on any chain. So each chain gets a model filter before its first
 * node, under the chain's own id, unless the tenant has put one where it belongs: after a decoder,
 * say, or in a chain that this one calls.
 */
export function withModelFilters(chains: readonly RuleChainDefinition[]): RuleChainDefinition[] {
  const byId = new Map(chains.map((chain) => [chain.id, chain]));
  return chains.map((chain) => {
    const { id, firstNodeId, nodes, links } = chain;
    if (firstNodeId === undefined || reachesNode(MODEL_FILTER_NODE, id, byId)) return chain;
    const filter = {
      id,
      type: MODEL_FILTER_NODE,
      name: 'thing model',
      configuration: {},
      configurationVersion: 0,
      debugSettings: null,
      singletonMode: false,
      queueName: null,
    };
    return {
      ...chain,
      nodes: [...nodes, filter],
      links: [...links, { from: id, to: firstNodeId, label: SUCCESS_LABEL }],
    };
  });
}
