import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import type { DeviceProfile, Scope } from '@thornbill/entities';
import { DEVICE_PROFILE_NODE, isUuid, type Uuid } from '@thornbill/model';
import { calledChainId, reachesNode } from './chain-calls.js';
import { NodeTypes } from './node-types.js';
import type { StoredRuleNode } from './rule-chain.js';
import { type RuleChainMetadata, RuleChainService } from './rule-chain.service.js';

export interface ChainProblems {
  readonly ofChain: string | undefined;
  readonly byNode: ReadonlyMap<Uuid, string>;
}

const CHAIN_IDS = `SELECT id FROM rule_chain WHERE tenant_id = $1 AND type = 'CORE' AND id = ANY($2)`;

const PROFILES = `
  SELECT 1 FROM device_profile WHERE default_rule_chain_id = $1
  UNION ALL SELECT 1 FROM asset_profile WHERE default_rule_chain_id = $1 LIMIT 1`;

/** Finds what saves without an error, and will not work. Nothing is stored, so nothing goes stale. */
@Injectable()
export class ChainInspector {
  constructor(
    private readonly database: Database,
    private readonly chains: RuleChainService,
    private readonly types: NodeTypes,
  ) {}

  async problems(scope: Scope, metadata: RuleChainMetadata): Promise<ChainProblems> {
    const callable = await this.callableChains(metadata);
    const byNode = new Map<Uuid, string>();
    for (const node of metadata.nodes) {
      const problem = callProblem(node, callable) ?? (await this.types.problemWith(node));
      if (problem !== undefined) byNode.set(node.id, problem);
    }
    const ofChain =
      metadata.firstNodeIndex === null && (await this.needsInput(scope, metadata))
        ? 'The Input has no link, so every message to this chain fails'
        : undefined;
    return { ofChain, byNode };
  }

  /** The chain's first problem, and how many more it has. */
  async summary(scope: Scope, id: Uuid): Promise<string | undefined> {
    const metadata = await this.chains.metadata(scope, id);
    const { ofChain, byNode } = await this.problems(scope, metadata);
    const [first, ...others] = [
      ...(ofChain === undefined ? [] : [ofChain]),
      ...metadata.nodes.flatMap((node) =>
        byNode.has(node.id) ? `${node.name}: ${byNode.get(node.id) ?? ''}` : [],
      ),
    ];
    return others.length > 0 ? `${first ?? ''} (and ${others.length} more)` : first;
  }

  /** For each profile whose alarm rules cannot run on its chain, the reason. */
  async alarmRuleProblems(
    scope: Scope,
    profiles: readonly DeviceProfile[],
  ): Promise<Map<Uuid, string>> {
    const withRules = profiles.filter(
      ({ profileData: { alarms } }) => Array.isArray(alarms) && alarms.length > 0,
    );
    const chains = withRules.length === 0 ? [] : ((await this.chains.definitions(scope)) ?? []);
    const byId = new Map(chains.map((chain) => [chain.id, chain]));
    const rootId = chains.find(({ root }) => root)?.id;
    return new Map(
      withRules.flatMap(({ id, defaultRuleChainId }) => {
        const chain = byId.get(defaultRuleChainId ?? rootId ?? '');
        if (chain && reachesNode(DEVICE_PROFILE_NODE, chain.id, byId)) return [];
        const reason = chain
          ? `no link leads from the Input of the chain "${chain.name}" to a "device profile" node`
          : "the profile's chain is for an edge";
        return [[id, `The alarm rules never run: ${reason}`] as const];
      }),
    );
  }

  private async callableChains({ chain, nodes }: RuleChainMetadata): Promise<Set<Uuid>> {
    const named = nodes.flatMap((node) => calledChainId(node) ?? []).filter(isUuid);
    if (named.length === 0) return new Set();
    const rows = await this.database.query<{ id: Uuid }>(CHAIN_IDS, [chain.tenantId, named]);
    return new Set(rows.map(({ id }) => id));
  }

  /** A chain that makes its own messages needs none, as long as nothing is sent to it. */
  private async needsInput(scope: Scope, { chain, nodes }: RuleChainMetadata): Promise<boolean> {
    const sources = this.types.all().flatMap(({ type, hasInput }) => (hasInput ? [] : type));
    return (
      chain.isDefault ||
      !nodes.some(({ type }) => sources.includes(type)) ||
      (await this.database.query(PROFILES, [chain.id])).length > 0 ||
      (await this.chains.callers(scope, chain.id)).length > 0
    );
  }
}

function callProblem(node: StoredRuleNode, callable: ReadonlySet<Uuid>): string | undefined {
  const id = calledChainId(node);
  if (id === undefined) return undefined;
  if (!callable.has(id)) return `The rule chain ${id} is not found: choose another`;
  const { forwardMsgToDefaultRuleChain } = node.configuration as Record<string, unknown>;
  const isLoop = id === node.ruleChainId && String(forwardMsgToDefaultRuleChain) !== 'true';
  return isLoop ? 'The node calls its own chain' : undefined;
}
