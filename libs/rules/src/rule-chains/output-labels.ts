import type { Sql } from '@thornbill/database';
import type { Difference } from '@thornbill/entities';
import { CHAIN_INPUT_NODE, CHAIN_OUTPUT_NODE, type Uuid } from '@thornbill/model';
import { calledChainId } from './chain-calls.js';
import type { ConfigurationBox } from './configuration-box.js';
import type { RuleChain, SealedConfiguration } from './rule-chain.js';
import type { RuleNodeDraft } from './rule-graph.js';

/** A "rule chain" node that calls a chain, with the labels of its links. */
export interface ChainCaller {
  readonly ruleChainId: Uuid;
  readonly ruleChainName: string;
  readonly ruleNodeId: Uuid;
  readonly ruleNodeName: string;
  readonly labels: string[];
}

const INPUT_NODES = `
  SELECT chain.id AS "ruleChainId", chain.name AS "ruleChainName", node.id AS "ruleNodeId",
    node.name AS "ruleNodeName", node.configuration, secrets,
    array_remove(array_agg(DISTINCT label), NULL) AS labels
  FROM rule_chain chain JOIN rule_node node ON node.rule_chain_id = chain.id
    LEFT JOIN rule_link ON from_id = node.id
  WHERE tenant_id = $1 AND node.type = $2 GROUP BY chain.id, node.id ORDER BY 2, 4`;

const REMOVE_LINKS = `
  DELETE FROM rule_link USING unnest($2::text[], $3::text[]) AS renamed (before, after)
  WHERE from_id = ANY($1) AND lower(label) = lower(before)
  RETURNING rule_chain_id, from_id, to_id, after AS label`;

export function outputLabelsOf(nodes: readonly RuleNodeDraft[]): string[] {
  return [...new Set(outputsIn(nodes).map(({ name }) => name))].sort();
}

export async function callersOf(
  sql: Sql,
  box: ConfigurationBox,
  { id, tenantId }: RuleChain,
): Promise<ChainCaller[]> {
  const rows = await sql.query<ChainCaller & SealedConfiguration>(INPUT_NODES, [
    tenantId,
    CHAIN_INPUT_NODE,
  ]);
  return rows.flatMap((row) => {
    const { configuration, ...caller } = box.opened(row);
    return calledChainId({ type: CHAIN_INPUT_NODE, configuration }) === id ? caller : [];
  });
}

/** From old label to new. One counts as renamed only if every output node that had it now has the same other. */
export function renamedLabels(
  before: readonly RuleNodeDraft[],
  after: readonly RuleNodeDraft[],
): Map<string, string> {
  const names = new Map(outputsIn(after).map(({ id, name }) => [id, name]));
  const successors = new Map<string, Set<string>>();
  for (const { id, name } of outputsIn(before)) {
    const successor = names.get(id);
    if (successor !== undefined)
      successors.set(name, (successors.get(name) ?? new Set<string>()).add(successor));
  }
  return new Map(
    [...successors].flatMap(([name, [successor = name, ...others]]) =>
      successor !== name && others.length === 0 ? [[name, successor] as const] : [],
    ),
  );
}

/** What `relabelLinks` changes, for the audit log. */
export function relabellingsOf(
  callers: readonly ChainCaller[],
  renamed: ReadonlyMap<string, string>,
): Difference[] {
  const successors = new Map([...renamed].map(([from, to]) => [from.toLowerCase(), to]));
  return callers.flatMap(({ ruleNodeName, labels }) =>
    labels.flatMap((from) => {
      const to = successors.get(from.toLowerCase());
      return to === undefined ? [] : { path: ['links', `${ruleNodeName} →`], from, to };
    }),
  );
}

/** In two steps, since two labels may swap or merge. */
export async function relabelLinks(
  sql: Sql,
  callers: readonly ChainCaller[],
  renamed: ReadonlyMap<string, string>,
): Promise<void> {
  const links = await sql.query(REMOVE_LINKS, [
    callers.map(({ ruleNodeId }) => ruleNodeId),
    [...renamed.keys()],
    [...renamed.values()],
  ]);
  await sql.query(
    'INSERT INTO rule_link SELECT * FROM json_populate_recordset(NULL::rule_link, $1) ON CONFLICT DO NOTHING',
    [JSON.stringify(links)],
  );
}

function outputsIn(nodes: readonly RuleNodeDraft[]): RuleNodeDraft[] {
  return nodes.filter(({ type }) => type === CHAIN_OUTPUT_NODE);
}
