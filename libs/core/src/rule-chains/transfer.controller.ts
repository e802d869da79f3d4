import { Body, Controller, Get, Post, Query } from '@nestjs/common';
import { type Scope, TenantService, type User } from '@thornbill/entities';
import { BadInputError, CHAIN_INPUT_NODE, deriveId, type Uuid } from '@thornbill/model';
import { ChainInspector, NodeTypes, RuleChainService } from '@thornbill/rules';
import { z } from 'zod';
import { Allow, CurrentUser, Returns, Scoped } from '../rest/decorators.js';
import { idAndName, idOf, queryFlag, queryInteger } from '../rest/schemas.js';
import { metadataJson, metadataSchema, toGraph, visibleTo } from './metadata.schema.js';
import { ruleChainJson, ruleChainSchema } from './rule-chain.schema.js';

const MAX_CHAINS = 1000;

const bundle = z.object({
  ruleChains: z.array(ruleChainSchema).max(MAX_CHAINS),
  metadata: z.array(metadataSchema).max(MAX_CHAINS),
});
const exportQuery = z.object({ limit: queryInteger(1), includeSecrets: queryFlag.default(false) });
const importQuery = z.object({ overwrite: queryFlag.default(false) });
const imported = z.object({
  ruleChainId: idAndName.shape.id.nullable(),
  ruleChainName: z.string(),
  updated: z.boolean().optional(),
  error: z.string().optional(),
  problem: z.string().optional().describe('The chain is imported, but a part of it will not work.'),
});

/** Points a "rule chain" node at the new id of its target, if that has one. */
function relinked<Node extends { type: string; configuration?: unknown }>(
  node: Node,
  newIds: ReadonlyMap<Uuid | null, Uuid>,
): Node {
  const configuration = Object(node.configuration) as { ruleChainId?: Uuid };
  const ruleChainId =
    node.type === CHAIN_INPUT_NODE ? newIds.get(configuration.ruleChainId ?? '') : undefined;
  return ruleChainId === undefined
    ? node
    : { ...node, configuration: { ...configuration, ruleChainId } };
}

/** Several chains at once, with the references between them. */
@Controller('api/ruleChains')
export class TransferController {
  constructor(
    private readonly chains: RuleChainService,
    private readonly types: NodeTypes,
    private readonly inspector: ChainInspector,
    private readonly tenants: TenantService,
  ) {}

  @Get('export')
  @Allow('TENANT_ADMIN')
  @Returns(bundle)
  async export(
    @Scoped() scope: Scope,
    @CurrentUser() user: User,
    @Query({ schema: exportQuery }) { limit, includeSecrets }: z.output<typeof exportQuery>,
  ): Promise<z.input<typeof bundle>> {
    const { data: chains } = await this.chains.page(scope, {
      page: 0,
      pageSize: Math.min(limit, MAX_CHAINS),
    });
    const newIds = new Map(chains.map(({ id }) => [id, deriveId(id, 'export')]));
    const exported: z.input<typeof bundle> = { ruleChains: [], metadata: [] };
    for (const chain of chains) {
      const id = idOf('RULE_CHAIN', newIds.get(chain.id) ?? null);
      const { nodes, ...metadata } = visibleTo(
        user,
        metadataJson(await this.chains.metadata(scope, chain.id)),
        this.types,
        includeSecrets,
      );
      exported.ruleChains.push({
        ...ruleChainJson(chain),
        id,
        firstRuleNodeId: null,
        version: null,
      });
      exported.metadata.push({
        ...metadata,
        ruleChainId: id,
        version: null,
        nodes: nodes?.map((node) => relinked({ ...node, id: null, ruleChainId: null }, newIds)),
      });
    }
    return exported;
  }

  /** Every chain is made before any gets its nodes, so that they can refer to each other. */
  @Post('import')
  @Allow('TENANT_ADMIN')
  @Returns(z.array(imported))
  async import(
    @Scoped() scope: Scope,
    @Query({ schema: importQuery }) { overwrite }: z.output<typeof importQuery>,
    @Body({ schema: bundle }) { ruleChains, metadata }: z.output<typeof bundle>,
  ): Promise<z.input<typeof imported>[]> {
    const newIds = new Map<Uuid | null, Uuid>();
    const results: z.input<typeof imported>[] = [];
    for (const draft of ruleChains) {
      const result: z.input<typeof imported> = { ruleChainId: null, ruleChainName: draft.name };
      const old = overwrite
        ? await this.chains.find(scope, { name: draft.name, type: draft.type })
        : null;
      results.push(result);
      await recordingError(result, async () => {
        const { id } = await this.chains.save(scope, {
          ...draft,
          id: old?.id,
          version: null,
          isDefault: false,
        });
        newIds.set(draft.id, id);
        Object.assign(result, {
          ruleChainId: idOf('RULE_CHAIN', id),
          updated: old ? true : undefined,
        });
      });
    }
    const limits = await this.tenants.limits(scope);
    for (const [index, result] of results.entries()) {
      const given = metadata.find(({ ruleChainId }) => ruleChainId === ruleChains[index]?.id);
      const id = result.ruleChainId?.id;
      if (given === undefined || id === undefined) continue;
      const graph = toGraph(given, new Map(), this.types, limits);
      const nodes = graph.nodes.map((node) => relinked(node, newIds));
      await recordingError(result, () =>
        this.chains.saveMetadata(scope, { id }, { ...graph, nodes }),
      );
    }
    for (const result of results)
      if (result.ruleChainId)
        result.problem = await this.inspector.summary(scope, result.ruleChainId.id);
    return results;
  }
}

/** One chain's fault is reported beside it, and does not stop the others. */
async function recordingError(
  result: { error?: string },
  work: () => Promise<unknown>,
): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof BadInputError)) throw error;
    result.error = error.message;
  }
}
