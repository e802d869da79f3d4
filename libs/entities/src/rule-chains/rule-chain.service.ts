import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { Persistence } from '../common/entity-service.js';
import { type Scope, tenantIdOf } from '../common/scope.js';
import { ServiceWithDefault } from '../common/service-with-default.js';
import type { Fields, Target } from '../common/table.js';
import template from './root-rule-chain.json' with { type: 'json' };
import { type RuleChain, type RuleChainDefinition, ruleChainKind } from './rule-chain.js';
import { readGraph, type RuleGraph, type RuleNodeDraft, writeGraph } from './rule-graph.js';

export type RuleChainDraft = Target & Omit<Fields<RuleChain>, 'tenantId' | 'firstRuleNodeId'>;

export interface RuleChainMetadata extends RuleGraph {
  readonly chain: RuleChain;
}

/** One statement, so that chains, nodes and links come from one snapshot. */
const DEFINITIONS = `
  SELECT id, name, is_default AS root, first_rule_node_id AS "firstNodeId",
    (SELECT coalesce(json_agg(json_build_object(
        'id', id, 'type', type, 'name', name, 'configuration', configuration,
        'configurationVersion', configuration_version, 'debugSettings', debug_settings,
        'singletonMode', singleton_mode, 'queueName', queue_name) ORDER BY position), '[]')
      FROM rule_node WHERE rule_chain_id = chain.id) AS nodes,
    (SELECT coalesce(json_agg(json_build_object('from', from_id, 'to', to_id, 'label', label)
        ORDER BY from_id, to_id, label), '[]')
      FROM rule_link WHERE rule_chain_id = chain.id) AS links
  FROM rule_chain chain WHERE tenant_id = $1 AND type = 'CORE' ORDER BY id`;

@Injectable()
export class RuleChainService extends ServiceWithDefault<RuleChain> {
  protected readonly defaultIsKept = 'Deletion of Root Tenant Rule Chain is prohibited!';

  constructor(persistence: Persistence) {
    super(ruleChainKind, persistence);
  }

  save(scope: Scope, draft: RuleChainDraft): Promise<RuleChain> {
    return this.database.transaction((transaction) => this.saveIn(transaction, scope, draft));
  }

  async createRoot(transaction: Transaction, scope: Scope): Promise<void> {
    const draft = { ...template.ruleChain, type: 'CORE', isDefault: true } as const;
    const chain = await this.saveIn(transaction, scope, draft);
    await this.saveGraph(transaction, scope, chain, template.metadata);
  }

  metadata(scope: Scope, id: Uuid): Promise<RuleChainMetadata> {
    return this.database.transaction(async (transaction) =>
      metadataOf(transaction, await this.within(transaction).lock(scope, id, 'read')),
    );
  }

  saveMetadata(
    scope: Scope,
    target: Target & { readonly id: Uuid },
    graph: RuleGraph<RuleNodeDraft>,
  ): Promise<RuleChainMetadata> {
    return this.database.transaction(async (transaction) =>
      metadataOf(transaction, await this.saveGraph(transaction, scope, target, graph)),
    );
  }

  /** All that the tenant runs. Null if it is gone: while it exists it has a root chain. */
  async definitions(scope: Scope): Promise<RuleChainDefinition[] | null> {
    const rows = await this.database.query<
      Omit<RuleChainDefinition, 'firstNodeId'> & { firstNodeId: Uuid | null }
    >(DEFINITIONS, [tenantIdOf(scope)]);
    if (rows.length === 0) return null;
    return rows.map((row) => ({ ...row, firstNodeId: row.firstNodeId ?? undefined }));
  }

  private saveIn(
    transaction: Transaction,
    scope: Scope,
    draft: RuleChainDraft,
  ): Promise<RuleChain> {
    return this.write(transaction, scope, draft, (old) => ({
      ...draft,
      tenantId: tenantIdOf(scope),
      isDefault: this.staysDefault(old, draft.isDefault),
      firstRuleNodeId: old?.firstRuleNodeId ?? null,
    }));
  }

  private saveGraph(
    transaction: Transaction,
    scope: Scope,
    target: Target & { readonly id: Uuid },
    graph: RuleGraph<RuleNodeDraft>,
  ): Promise<RuleChain> {
    return this.write(transaction, scope, target, async (old) => ({
      ...(old as RuleChain),
      firstRuleNodeId: await writeGraph(transaction, target.id, graph),
    }));
  }
}

async function metadataOf(transaction: Transaction, chain: RuleChain): Promise<RuleChainMetadata> {
  return { chain, ...(await readGraph(transaction, chain.id, chain.firstRuleNodeId)) };
}
