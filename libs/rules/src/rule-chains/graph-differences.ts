import { type Difference, differencesAt, isDocument, type Side } from '@thornbill/entities';
import { LEFT_OUT } from '@thornbill/model';
import { withoutSecrets } from './node-secrets.js';
import type { NodeTypes } from './node-types.js';
import type { RuleGraph, RuleNodeDraft } from './rule-graph.js';

type Graph = RuleGraph<RuleNodeDraft>;

/** One node, by its index in each graph that has it. */
interface Pair {
  before?: number;
  after?: number;
}

/** For the audit log: under `nodes` by a node's name, and under `links` by the names at both ends. */
export function graphDifferences(before: Graph, after: Graph, types: NodeTypes): Difference[] {
  const names = { before: [] as string[], after: [] as string[] };
  const counts = new Map<string, number>();
  const ofNodes = paired(before.nodes, after.nodes).flatMap((pair) => {
    const [old, node] = [before.nodes[pair.before ?? -1], after.nodes[pair.after ?? -1]];
    const given = ((node ?? old) as RuleNodeDraft).name;
    const count = (counts.get(given) ?? 0) + 1;
    counts.set(given, count);
    const name = count === 1 ? given : `${given} (${count})`;
    if (pair.before !== undefined) names.before[pair.before] = name;
    if (pair.after !== undefined) names.after[pair.after] = name;
    const path = ['nodes', name];
    if (old && node) return differencesAt(path, sideOf(old, types), sideOf(node, types));
    return [{ path, from: outlineOf(old, types), to: outlineOf(node, types) }];
  });
  const [had, has] = [linksOf(before, names.before), linksOf(after, names.after)];
  const ofLinks = [...new Set([...had.keys(), ...has.keys()])]
    .map((ends) => ({
      path: ['links', ends],
      from: had.get(ends) ?? null,
      to: has.get(ends) ?? null,
    }))
    .filter(({ from, to }) => from !== to);
  return [...ofNodes.map(withoutPlaceholders), ...ofLinks];
}

/** By id, or else by name, since an import has no ids. A node of another type is another node. */
function paired(before: Graph['nodes'], after: Graph['nodes']): Pair[] {
  const pairs = after.map((_, index): Pair => ({ after: index }));
  const unclaimed = new Map(before.entries());
  for (const key of ['id', 'name'] as const) {
    for (const [index, node] of after.entries()) {
      const pair = pairs[index] as Pair;
      if (pair.before !== undefined || !node[key]) continue;
      for (const [oldIndex, old] of unclaimed) {
        if (old[key] !== node[key] || old.type !== node.type) continue;
        pair.before = oldIndex;
        unclaimed.delete(oldIndex);
        break;
      }
    }
  }
  return [...pairs, ...[...unclaimed.keys()].map((index) => ({ before: index }))];
}

function sideOf(node: RuleNodeDraft, types: NodeTypes): Side {
  const { name, configuration, queueName, debugSettings, additionalInfo } = node;
  const singletonMode = node.singletonMode ?? false;
  const whole = { name, configuration, queueName, singletonMode, debugSettings, additionalInfo };
  return { whole, shown: { ...whole, configuration: shownSettings(node, types) } };
}

/** Of a node that is secret as a whole, the names of its settings. */
function shownSettings(node: RuleNodeDraft, types: NodeTypes): unknown {
  const shown = withoutSecrets(node, types);
  if (shown !== LEFT_OUT || !isDocument(node.configuration)) return shown;
  return Object.fromEntries(Object.keys(node.configuration).map((key) => [key, LEFT_OUT]));
}

function outlineOf(node: RuleNodeDraft | undefined, types: NodeTypes): unknown {
  return node ? { type: node.type, configuration: shownSettings(node, types) } : null;
}

function withoutPlaceholders(difference: Difference): Difference {
  const { path, from, to } = difference;
  return from === LEFT_OUT || to === LEFT_OUT ? { path } : difference;
}

/** The labels between each two nodes, and the node that the Input leads to. */
function linksOf({ connections, firstNodeIndex }: Graph, names: string[]): Map<string, string> {
  const labels = new Map<string, Set<string>>();
  for (const { fromIndex, toIndex, type } of connections) {
    const ends = [names[fromIndex], names[toIndex]].join(' → ');
    labels.set(ends, (labels.get(ends) ?? new Set<string>()).add(type));
  }
  const links = new Map([...labels].map(([ends, each]) => [ends, [...each].sort().join(', ')]));
  const first = names[firstNodeIndex ?? -1];
  return first === undefined ? links : links.set('Input', first);
}
