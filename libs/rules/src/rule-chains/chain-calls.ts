import { CHAIN_INPUT_NODE, type Uuid } from '@thornbill/model';
import type { TypedConfiguration } from './node-secrets.js';
import type { RuleChainDefinition } from './rule-chain.js';

/** The chain that a "rule chain" node names. */
export function calledChainId({ type, configuration }: TypedConfiguration): Uuid | undefined {
  const { ruleChainId } = Object(configuration) as { ruleChainId?: unknown };
  return type === CHAIN_INPUT_NODE && typeof ruleChainId === 'string'
    ? ruleChainId.toLowerCase()
    : undefined;
}

/** The same, unless the originator's profile may name another. */
export function fixedCallOf(node: TypedConfiguration): Uuid | undefined {
  const { forwardMsgToDefaultRuleChain } = Object(node.configuration) as Record<string, unknown>;
  return String(forwardMsgToDefaultRuleChain) === 'true' ? undefined : calledChainId(node);
}

/** Whether links lead from a chain's input to a node of this type, in it or in a chain that it calls. */
export function reachesNode(
  type: string,
  chainId: Uuid,
  chains: ReadonlyMap<Uuid, RuleChainDefinition>,
): boolean {
  const called = new Set([chainId]);
  for (const id of called) {
    const { nodes = [], links = [], firstNodeId } = chains.get(id) ?? {};
    const targets = new Map<Uuid | undefined, Set<Uuid>>();
    for (const { from, to } of links)
      targets.set(from, (targets.get(from) ?? new Set<Uuid>()).add(to));
    const reached = new Set([firstNodeId]);
    for (const from of reached) for (const to of targets.get(from) ?? []) reached.add(to);
    for (const node of nodes.filter((each) => reached.has(each.id))) {
      if (node.type === type) return true;
      called.add(calledChainId(node) ?? id);
    }
  }
  return false;
}
