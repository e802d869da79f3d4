import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import {
  EntityService,
  type Fields,
  Persistence,
  requireSystem,
  type Scope,
  staysDefault,
  type Target,
  tenantIdOf,
  TenantService,
} from '@thornbill/entities';
import { BadInputError, type Uuid } from '@thornbill/model';
import { ConfigurationBox } from './configuration-box.js';
import { graphDifferences } from './graph-differences.js';
import { withKeptSecrets } from './node-secrets.js';
import { NodeTypes } from './node-types.js';
import { withKeptMarks } from './older-nodes.js';
import {
  callersOf,
  type ChainCaller,
  outputLabelsOf,
  relabellingsOf,
  relabelLinks,
  renamedLabels,
} from './output-labels.js';
import template from './root-rule-chain.json' with { type: 'json' };
import {
  type RuleChain,
  type RuleChainDefinition,
  ruleChainKind,
  type RuleNodeDefinition,
  type Sealed,
} from './rule-chain.js';
import {
  checkGraph,
  readGraph,
  type RuleGraph,
  type RuleNodeDraft,
  writeGraph,
} from './rule-graph.js';

export type RuleChainDraft = Target & Omit<Fields<RuleChain>, 'tenantId' | 'firstRuleNodeId'>;

export interface RuleChainMetadata extends RuleGraph {
  readonly chain: RuleChain;
}

const NO_GRAPH: RuleGraph = { firstNodeIndex: null, nodes: [], connections: [] };

/** One statement, so that chains, nodes and links come from one snapshot. */
const DEFINITIONS = `
  SELECT id, name, is_default AS root, first_rule_node_id AS "firstNodeId",
    (SELECT coalesce(json_agg(json_build_object(
        'id', id, 'type', type, 'name', name, 'configuration', configuration, 'secrets', secrets,
        'configurationVersion', configuration_version, 'debugSettings', debug_settings,
        'singletonMode', singleton_mode, 'queueName', queue_name) ORDER BY position), '[]')
      FROM rule_node WHERE rule_chain_id = chain.id) AS nodes,
    (SELECT coalesce(json_agg(json_build_object('from', from_id, 'to', to_id, 'label', label)
        ORDER BY from_id, to_id, label), '[]')
      FROM rule_link WHERE rule_chain_id = chain.id) AS links
  FROM rule_chain chain WHERE tenant_id = $1 AND type = 'CORE' ORDER BY id`;

@Injectable()
export class RuleChainService extends EntityService<RuleChain> {
  constructor(
    persistence: Persistence,
    private readonly box: ConfigurationBox,
    private readonly types: NodeTypes,
    tenants: TenantService,
  ) {
    super(ruleChainKind, persistence);
    tenants.onCreate((transaction, scope) =>
      this.createStock(transaction, scope, template.ruleChain.name, true),
    );
  }

  save(scope: Scope, draft: RuleChainDraft): Promise<RuleChain> {
    return this.database.transaction((transaction) => this.saveIn(transaction, scope, draft));
  }

  /** A chain like a new tenant's root, for a profile to use. */
  createFromTemplate(scope: Scope, name: string): Promise<RuleChain> {
    return this.database.transaction((transaction) =>
      this.createStock(transaction, scope, name, false),
    );
  }

  metadata(scope: Scope, id: Uuid): Promise<RuleChainMetadata> {
    return this.database.transaction(async (transaction) =>
      this.metadataOf(transaction, await this.within(transaction).lock(scope, id, 'read')),
    );
  }

  async outputLabels(scope: Scope, id: Uuid): Promise<string[]> {
    return outputLabelsOf((await this.metadata(scope, id)).nodes);
  }

  async callers(scope: Scope, id: Uuid): Promise<ChainCaller[]> {
    return callersOf(this.database, this.box, await this.get(scope, id));
  }

  /** With `updateRelated`, the links that follow a renamed output node in calling chains get its new name. */
  saveMetadata(
    scope: Scope,
    target: Target & { readonly id: Uuid },
    graph: RuleGraph<RuleNodeDraft>,
    updateRelated = true,
  ): Promise<RuleChainMetadata> {
    return this.database.transaction(async (transaction) => {
      this.attempt(transaction, scope, 'UPDATED', target);
      const stored = await this.within(transaction).lock(scope, target.id, 'update');
      const before = await this.metadataOf(transaction, stored);
      const nodes = withKeptMarks(
        withKeptSecrets(graph.nodes, before.nodes).map((node) => this.withMode(node)),
        before.nodes,
        this.types,
      );
      // An export holds the version that its chain had elsewhere, and an empty chain has nothing to lose.
      const version = before.nodes.length === 0 ? null : target.version;
      const chain = await this.saveGraph(
        transaction,
        scope,
        { ...target, version },
        { ...graph, nodes },
        before,
      );
      const renamed = renamedLabels(before.nodes, graph.nodes);
      if (updateRelated && renamed.size > 0) await this.relabel(transaction, scope, chain, renamed);
      return this.metadataOf(transaction, chain);
    });
  }

  /** All that the tenant runs. Null if it is gone: while it exists it has a root chain. */
  async definitions(scope: Scope): Promise<RuleChainDefinition[] | null> {
    const rows = await this.database.query<
      Omit<RuleChainDefinition, 'firstNodeId' | 'nodes'> & {
        firstNodeId: Uuid | null;
        nodes: Sealed<RuleNodeDefinition>[];
      }
    >(DEFINITIONS, [tenantIdOf(scope)]);
    if (rows.length === 0) return null;
    return rows.map((row) => ({
      ...row,
      firstNodeId: row.firstNodeId ?? undefined,
      nodes: row.nodes.map((node) => this.withMode(this.box.opened(node))),
    }));
  }

  async tenantsWithNodes(scope: Scope, types: readonly string[]): Promise<Uuid[]> {
    requireSystem(scope);
    const rows = await this.database.query<{ id: Uuid }>(
      `SELECT DISTINCT tenant_id AS id FROM rule_chain
       WHERE id IN (SELECT rule_chain_id FROM rule_node WHERE type = ANY($1))`,
      [types],
    );
    return rows.map(({ id }) => id);
  }

  protected override beforeDelete(
    _transaction: Transaction,
    _scope: Scope,
    { isDefault }: RuleChain,
  ): void {
    if (isDefault) throw new BadInputError('Deletion of Root Tenant Rule Chain is prohibited!');
  }

  private async createStock(
    transaction: Transaction,
    scope: Scope,
    name: string,
    isDefault: boolean,
  ): Promise<RuleChain> {
    const draft = { ...template.ruleChain, name, type: 'CORE', isDefault } as const;
    const chain = await this.saveIn(transaction, scope, draft);
    return this.saveGraph(transaction, scope, chain, template.metadata, NO_GRAPH);
  }

  private async relabel(
    transaction: Transaction,
    scope: Scope,
    chain: RuleChain,
    renamed: ReadonlyMap<string, string>,
  ): Promise<void> {
    const old = new Set([...renamed.keys()].map((label) => label.toLowerCase()));
    const callers = (await callersOf(transaction, this.box, chain)).filter(
      ({ ruleChainId, labels }) =>
        ruleChainId !== chain.id && labels.some((label) => old.has(label.toLowerCase())),
    );
    // Their versions rise, so that an editor that still shows the old labels cannot save them back.
    for (const id of [...new Set(callers.map(({ ruleChainId }) => ruleChainId))].sort()) {
      const changes = relabellingsOf(
        callers.filter(({ ruleChainId }) => ruleChainId === id),
        renamed,
      );
      await this.amend(transaction, scope, { id }, {}, { type: 'UPDATED', changes });
    }
    await relabelLinks(transaction, callers, renamed);
  }

  private async metadataOf(transaction: Transaction, chain: RuleChain): Promise<RuleChainMetadata> {
    const graph = await readGraph(transaction, chain.id, chain.firstRuleNodeId);
    return {
      chain,
      ...graph,
      nodes: graph.nodes.map((node) => this.withMode(this.box.opened(node))),
    };
  }

  /** Also on reading, since a node may have been stored while its type was unknown. */
  private withMode<Node extends { readonly type: string }>(node: Node): Node {
    const known = this.types.all().find(({ type }) => type === node.type);
    return known?.isSingleton ? { ...node, singletonMode: true } : node;
  }

  private saveIn(
    transaction: Transaction,
    scope: Scope,
    draft: RuleChainDraft,
  ): Promise<RuleChain> {
    return this.write(transaction, scope, draft, (old) => ({
      ...draft,
      tenantId: tenantIdOf(scope),
      isDefault: staysDefault(old, draft.isDefault),
      firstRuleNodeId: old?.firstRuleNodeId ?? null,
    }));
  }

  private saveGraph(
    transaction: Transaction,
    scope: Scope,
    target: Target & { readonly id: Uuid },
    graph: RuleGraph<RuleNodeDraft>,
    before: RuleGraph,
  ): Promise<RuleChain> {
    checkGraph(graph);
    const changes = graphDifferences(before, graph, this.types);
    const build = async (old: RuleChain | undefined): Promise<Fields<RuleChain>> => ({
      ...(old as RuleChain),
      firstRuleNodeId: await writeGraph(transaction, target.id, {
        ...graph,
        nodes: await this.box.sealed(transaction, graph.nodes),
      }),
    });
    return this.write(transaction, scope, target, build, { action: { type: 'UPDATED', changes } });
  }
}
