import { deriveId, type RuleMessage, type Uuid } from '@thornbill/model';
import type { RuleChainDefinition } from '../rule-chains/rule-chain.js';

/** Where a dead letter goes on, such that no step runs twice. */
export type Resumption =
  | { readonly kind: 'resume'; readonly messages: readonly RuleMessage[] }
  /** From the start of the chain that its originator has now. */
  | { readonly kind: 'restart' }
  | { readonly kind: 'keep'; readonly reason: string };

const ANEW = 'Replaying it from the start runs every node again';
const CHAIN_GONE = `Its rule chain is gone, and may have changed the message, counted it or passed it on. ${ANEW}`;
const NODE_GONE = `The node that failed is gone, and no node can be told to be in its place. ${ANEW}`;

export function resumptionOf(
  message: RuleMessage,
  chains: ReadonlyMap<Uuid, RuleChainDefinition>,
): Resumption {
  const { ruleChainId, ruleNodeId, cameFrom, labels } = message;
  if (ruleChainId === undefined) return resume(message);
  const chain = chains.get(ruleChainId);
  if (chain === undefined) return withoutChain(message, chains);
  const hasNode = chain.nodes.some(({ id }) => id === ruleNodeId);
  if (ruleNodeId === undefined || (hasNode && labels !== undefined)) return resume(message);

  const toNode = (id: Uuid | undefined): RuleMessage => ({
    ...message,
    ruleNodeId: id,
    labels: undefined,
    failure: undefined,
  });
  if (cameFrom !== undefined && cameFrom.ruleNodeId === undefined) return resume(toNode(undefined));
  const successors = successorsOf(message, chain);
  if (successors.length === 0 || successors.includes(ruleNodeId))
    return hasNode ? resume(message) : { kind: 'keep', reason: NODE_GONE };
  if (successors.length === 1) return resume(toNode(successors[0]));
  return resume(
    ...successors.map((id) => ({ ...toNode(id), branch: deriveId(message.branch ?? '', id) })),
  );
}

/** The nodes that now follow the last one that succeeded, less those that have had the message. */
function successorsOf({ cameFrom }: RuleMessage, { links }: RuleChainDefinition): Uuid[] {
  if (cameFrom === undefined) return [];
  const labels = cameFrom.labels.map((label) => label.toLowerCase());
  const targets = links
    .filter(
      ({ from, label }) => from === cameFrom.ruleNodeId && labels.includes(label.toLowerCase()),
    )
    .map(({ to }) => to);
  // A sibling that was moved or replaced could be behind any of the others.
  if (!cameFrom.siblingIds.every((id) => targets.includes(id))) return [];
  return [...new Set(targets)].filter((id) => !cameFrom.siblingIds.includes(id));
}

function withoutChain(
  message: RuleMessage,
  chains: ReadonlyMap<Uuid, RuleChainDefinition>,
): Resumption {
  const { ruleNodeId, cameFrom, isAltered, callers = [] } = message;
  const caller = callers.at(-1);
  // It never entered the chain, so the node that called that chain may call another.
  if (caller !== undefined && ruleNodeId === undefined)
    return resumptionOf({ ...message, ...caller, callers: callers.slice(0, -1) }, chains);
  const mayBeAltered = isAltered || (ruleNodeId !== undefined && cameFrom === undefined);
  return mayBeAltered ? { kind: 'keep', reason: CHAIN_GONE } : { kind: 'restart' };
}

function resume(...messages: RuleMessage[]): Resumption {
  return { kind: 'resume', messages };
}
