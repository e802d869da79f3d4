// What the server says is wrong with chains, and what a deletion would break.
import type { Graph, Metadata } from './graph.js';

/** A problem can come and go without a new version, as when a called chain is deleted. */
export function withProblems(graph: Graph, { nodes }: Metadata): Graph {
  const problems = new Map(nodes?.map(({ id, problem }) => [id?.id, problem]));
  return {
    ...graph,
    nodes: graph.nodes.map((node) => {
      const { rule } = node.data;
      const problem = problems.get(rule?.id?.id);
      return rule && rule.problem !== problem
        ? { ...node, data: { rule: { ...rule, problem } } }
        : node;
    }),
  };
}

const NAMED_CALLERS = 5;

/** Empty if no other chain calls this one. */
export function deletionWarning(
  chainId: string,
  callers: readonly { ruleChainId: { id: string }; ruleChainName: string }[],
): string {
  const byId = new Map(callers.map((each) => [each.ruleChainId.id, `“${each.ruleChainName}”`]));
  byId.delete(chainId);
  if (byId.size === 0) return '';
  const names = [...byId.values()].slice(0, NAMED_CALLERS);
  if (byId.size > NAMED_CALLERS) names.push(`${byId.size - NAMED_CALLERS} more`);
  const list = new Intl.ListFormat('en').format(names);
  return `It is called by ${list}. Every message that is sent on to it will fail.`;
}
