// A chain as the canvas holds it, to and from the API's metadata.
import type { Edge, Node, XYPosition } from '@xyflow/react';
import type { Answer } from '../api/operations.js';
import { humanize, randomText } from '../ui/index.js';
import type { NodeType } from './catalogue.js';

export type Metadata = Answer<'get', '/api/ruleChain/{ruleChainId}/metadata'>;
export type RuleNode = NonNullable<Metadata['nodes']>[number];

/** The one without a `rule` is the chain's input. */
export type GraphNode = Node<{ rule?: RuleNode }>;
/** All connections from one node to another. */
export type Link = Edge<{ labels: string[] }>;

export interface Graph {
  readonly nodes: GraphNode[];
  readonly links: Link[];
}

export const INPUT = 'input';
export const NODE_SIZE = { width: 176, height: 50 };
const STEP = { x: 280, y: 80 };

export const labelsOf = (link: Link): string[] => link.data?.labels ?? [];
export const nameOf = (node: GraphNode | undefined): string => node?.data.rule?.name ?? 'Input';

function linkOf(source: string, target: string, labels: string[]): Link {
  return { id: `${source} ${target}`, source, target, data: { labels } };
}

export function toGraph({ nodes, connections, firstNodeIndex }: Metadata): Graph {
  const rules = nodes ?? [];
  const idAt = (index: number): string => rules[index]?.id?.id ?? '';
  const pairs = Map.groupBy(
    connections ?? [],
    ({ fromIndex, toIndex }) => `${fromIndex} ${toIndex}`,
  );
  const links = [...pairs.values()].flatMap((all) =>
    all[0]
      ? linkOf(
          idAt(all[0].fromIndex),
          idAt(all[0].toIndex),
          all.map(({ type }) => type),
        )
      : [],
  );
  if (typeof firstNodeIndex === 'number') links.unshift(linkOf(INPUT, idAt(firstNodeIndex), []));

  const arranged = arrange(
    rules.map((_, index) => idAt(index)),
    links,
  );
  const placed = rules.map((rule, index): GraphNode => {
    const { layoutX: x, layoutY: y } = rule.additionalInfo ?? {};
    const position =
      typeof x === 'number' && typeof y === 'number'
        ? { x, y }
        : (arranged.get(idAt(index)) ?? STEP);
    return { id: idAt(index), type: 'rule', position, data: { rule } };
  });
  // The format has no place for the input's position.
  const left = Math.min(
    ...placed.map(({ position }) => position.x),
    placed[0]?.position.x ?? STEP.x,
  );
  const position = { x: left - 160, y: placed[firstNodeIndex ?? 0]?.position.y ?? 0 };
  return {
    nodes: [{ id: INPUT, type: 'start', position, data: {}, deletable: false }, ...placed],
    links,
  };
}

/** For a chain that was made through the API: a column for each distance from the input. */
function arrange(ids: readonly string[], links: readonly Link[]): Map<string, XYPosition> {
  const outgoing = Map.groupBy(links, ({ source }) => source);
  const depths = new Map([[INPUT, 0]]);
  for (const [id, depth] of depths)
    for (const { target } of outgoing.get(id) ?? [])
      if (!depths.has(target)) depths.set(target, depth + 1);
  const columns = Map.groupBy(ids, (id) => depths.get(id) ?? 1);
  return new Map(
    [...columns].flatMap(([depth, column]) =>
      column.map(
        (id, row) =>
          [id, { x: depth * STEP.x, y: (row - (column.length - 1) / 2) * STEP.y }] as const,
      ),
    ),
  );
}

export function toMetadata({
  nodes,
  links,
}: Graph): Pick<Metadata, 'nodes' | 'connections' | 'firstNodeIndex'> {
  const indexes = new Map(
    nodes.filter(({ data }) => data.rule).map(({ id }, index) => [id, index]),
  );
  return {
    firstNodeIndex: indexes.get(links.find(({ source }) => source === INPUT)?.target ?? '') ?? null,
    nodes: nodes.flatMap(({ data: { rule }, position: { x, y } }) =>
      rule
        ? {
            ...rule,
            problem: undefined,
            additionalInfo: {
              ...rule.additionalInfo,
              layoutX: Math.round(x),
              layoutY: Math.round(y),
            },
          }
        : [],
    ),
    connections: links.flatMap((link) =>
      labelsOf(link).map((type) => ({
        fromIndex: indexes.get(link.source) ?? 0,
        toIndex: indexes.get(link.target) ?? 0,
        type,
      })),
    ),
  };
}

export function selecting({ nodes, links }: Graph, id: string | null): Graph {
  const marked = <Item extends GraphNode | Link>(item: Item): Item =>
    Boolean(item.selected) === (item.id === id) ? item : { ...item, selected: item.id === id };
  return { nodes: nodes.map(marked), links: links.map(marked) };
}

export function ruleOf({
  clazz,
  name,
  configurationVersion,
  hasQueueName,
  configurationDescriptor,
}: NodeType): RuleNode {
  const configuration = configurationDescriptor.nodeDefinition.defaultConfiguration;
  return {
    type: clazz,
    name: humanize(name),
    configuration,
    configurationVersion,
    queueName: hasQueueName ? 'Main' : null,
  };
}

/** Adds it at the first free place from `wanted` down, and selects it. */
export function withNode(graph: Graph, rule: RuleNode, wanted: XYPosition): Graph {
  const position = { ...wanted };
  const overlaps = ({ position: { x, y } }: GraphNode): boolean =>
    Math.abs(x - position.x) < NODE_SIZE.width && Math.abs(y - position.y) < NODE_SIZE.height + 10;
  while (graph.nodes.some(overlaps)) position.y += 10;
  const id = randomText();
  return selecting(
    { ...graph, nodes: [...graph.nodes, { id, type: 'rule', position, data: { rule } }] },
    id,
  );
}

export function withRule(graph: Graph, id: string, rule: RuleNode): Graph {
  return {
    ...graph,
    nodes: graph.nodes.map((node) => (node.id === id ? { ...node, data: { rule } } : node)),
  };
}

/** A new link takes the first of its source's labels that has no link yet. The input has only one link. */
export function withLink(
  graph: Graph,
  source: string,
  target: string,
  offered: readonly string[],
): Graph {
  const siblings = graph.links.filter((link) => link.source === source);
  if (siblings.some((link) => link.target === target)) return graph;
  const usual = offered.filter((label) => label !== 'Failure');
  const label = usual.find((each) => !siblings.flatMap(labelsOf).includes(each)) ?? usual[0];
  const kept = graph.links.filter((link) => source !== INPUT || link.source !== INPUT);
  return { ...graph, links: [...kept, linkOf(source, target, label === undefined ? [] : [label])] };
}

export function withLabels(graph: Graph, id: string, labels: string[]): Graph {
  return {
    ...graph,
    links: graph.links.map((link) => (link.id === id ? { ...link, data: { labels } } : link)),
  };
}

/** Without these nodes and links, and the links of these nodes. */
export function without({ nodes, links }: Graph, ids: readonly string[]): Graph {
  return {
    nodes: nodes.filter(({ id }) => !ids.includes(id)),
    links: links.filter(
      ({ id, source, target }) => ![id, source, target].some((each) => ids.includes(each)),
    ),
  };
}
