import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import {
  makeDefault,
  mapPage,
  type Page,
  type Scope,
  TenantService,
  type User,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import {
  ChainInspector,
  EventService,
  NodeTypes,
  type RuleChainDraft,
  type RuleChainMetadata,
  RuleChainService,
} from '@thornbill/rules';
import { z } from 'zod';
import { Allow, CurrentUser, IdParam, Returns, Scoped } from '../rest/decorators.js';
import { optionalPageQuery, pageOf, requirePage } from '../rest/paging.js';
import { idAndName, idList, idOf, queryFlag } from '../rest/schemas.js';
import {
  type Metadata,
  type MetadataJson,
  metadataJson,
  metadataSchema,
  toGraph,
  visibleTo,
} from './metadata.schema.js';
import {
  type RuleChainJson,
  ruleChainJson,
  ruleChainSchema,
  ruleChainType,
} from './rule-chain.schema.js';

const byIds = z.object({ ruleChainIds: idList });
const pageOrIds = optionalPageQuery.extend({
  ...byIds.partial().shape,
  type: ruleChainType,
  includeProblems: queryFlag.default(false),
});
const named = z.object({ name: z.string() });
const saveQuery = z.object({ updateRelated: queryFlag.default(true) });
const metadataQuery = z.object({ includeSecrets: queryFlag.default(true) });
const usage = z.object({
  ruleChainId: idAndName.shape.id,
  ruleNodeId: idAndName.shape.id,
  ruleChainName: z.string(),
  ruleNodeName: z.string(),
  labels: z.array(z.string()),
});

@Controller('api')
export class RuleChainController {
  constructor(
    private readonly chains: RuleChainService,
    private readonly types: NodeTypes,
    private readonly inspector: ChainInspector,
    private readonly events: EventService,
    private readonly tenants: TenantService,
  ) {}

  @Post('ruleChain')
  @Allow('TENANT_ADMIN')
  @Returns(ruleChainSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: ruleChainSchema }) draft: RuleChainDraft,
  ): Promise<RuleChainJson> {
    return ruleChainJson(await this.chains.save(scope, draft));
  }

  @Post('ruleChain/device/default')
  @Allow('TENANT_ADMIN')
  @Returns(ruleChainSchema)
  async createFromTemplate(
    @Scoped() scope: Scope,
    @Body({ schema: named }) { name }: z.output<typeof named>,
  ): Promise<RuleChainJson> {
    return ruleChainJson(await this.chains.createFromTemplate(scope, name));
  }

  @Get('ruleChain/:ruleChainId')
  @Allow('TENANT_ADMIN')
  @Returns(ruleChainSchema)
  async get(@Scoped() scope: Scope, @IdParam('ruleChainId') id: Uuid): Promise<RuleChainJson> {
    return ruleChainJson(await this.chains.get(scope, id));
  }

  @Delete('ruleChain/:ruleChainId')
  @Allow('TENANT_ADMIN')
  delete(@Scoped() scope: Scope, @IdParam('ruleChainId') id: Uuid): Promise<void> {
    return this.chains.delete(scope, id);
  }

  @Post('ruleChain/:ruleChainId/root')
  @Allow('TENANT_ADMIN')
  @Returns(ruleChainSchema)
  async makeRoot(@Scoped() scope: Scope, @IdParam('ruleChainId') id: Uuid): Promise<RuleChainJson> {
    return ruleChainJson(await makeDefault(this.chains, scope, id));
  }

  @Get('ruleChains')
  @Allow('TENANT_ADMIN')
  @Returns(z.union([pageOf(ruleChainSchema), z.array(ruleChainSchema)]))
  async pageOrList(
    @Scoped() scope: Scope,
    @Query({ schema: pageOrIds })
    { ruleChainIds, type, includeProblems, ...link }: z.output<typeof pageOrIds>,
  ): Promise<Page<RuleChainJson> | RuleChainJson[]> {
    if (ruleChainIds) return this.list(scope, { ruleChainIds });
    const page = await this.chains.page(scope, requirePage(link), { type });
    const problems = new Map<Uuid, string | undefined>();
    if (includeProblems)
      for (const { id } of page.data) problems.set(id, await this.inspector.summary(scope, id));
    return mapPage(page, (chain) => ({ ...ruleChainJson(chain), problem: problems.get(chain.id) }));
  }

  @Get('ruleChains/list')
  @Allow('TENANT_ADMIN')
  @Returns(z.array(ruleChainSchema))
  async list(
    @Scoped() scope: Scope,
    @Query({ schema: byIds }) query: z.output<typeof byIds>,
  ): Promise<RuleChainJson[]> {
    return (await this.chains.byIds(scope, query.ruleChainIds)).map(ruleChainJson);
  }

  @Get('ruleChain/:ruleChainId/metadata')
  @Allow('TENANT_ADMIN')
  @Returns(metadataSchema)
  async metadata(
    @Scoped() scope: Scope,
    @CurrentUser() user: User,
    @IdParam('ruleChainId') id: Uuid,
    @Query({ schema: metadataQuery }) { includeSecrets }: z.output<typeof metadataQuery>,
  ): Promise<MetadataJson> {
    return visibleTo(
      user,
      await this.inspected(scope, await this.chains.metadata(scope, id)),
      this.types,
      includeSecrets,
    );
  }

  @Get('ruleChain/:ruleChainId/output/labels')
  @Allow('TENANT_ADMIN')
  @Returns(z.array(z.string()))
  outputLabels(@Scoped() scope: Scope, @IdParam('ruleChainId') id: Uuid): Promise<string[]> {
    return this.chains.outputLabels(scope, id);
  }

  @Get('ruleChain/:ruleChainId/output/labels/usage')
  @Allow('TENANT_ADMIN')
  @Returns(z.array(usage))
  async outputUsage(
    @Scoped() scope: Scope,
    @IdParam('ruleChainId') id: Uuid,
  ): Promise<z.input<typeof usage>[]> {
    return (await this.callers(scope, id)).filter(({ labels }) => labels.length > 0);
  }

  @Get('ruleChain/:ruleChainId/callers')
  @Allow('TENANT_ADMIN')
  @Returns(z.array(usage))
  async callers(
    @Scoped() scope: Scope,
    @IdParam('ruleChainId') id: Uuid,
  ): Promise<z.input<typeof usage>[]> {
    return (await this.chains.callers(scope, id)).map((caller) => ({
      ...caller,
      ruleChainId: idOf('RULE_CHAIN', caller.ruleChainId),
      ruleNodeId: idOf('RULE_NODE', caller.ruleNodeId),
    }));
  }

  @Get('ruleNode/:ruleNodeId/debugIn')
  @Allow('TENANT_ADMIN')
  async lastInput(
    @Scoped() scope: Scope,
    @IdParam('ruleNodeId') id: Uuid,
  ): Promise<object | undefined> {
    const filter = { type: 'DEBUG_RULE_NODE', equals: { type: 'IN' } } as const;
    const { data } = await this.events.page(scope, { entityType: 'RULE_NODE', id }, filter, {
      page: 0,
      pageSize: 1,
      sortOrder: 'DESC',
    });
    return data[0]?.body;
  }

  @Post('ruleChain/metadata')
  @Allow('TENANT_ADMIN')
  @Returns(metadataSchema)
  async saveMetadata(
    @Scoped() scope: Scope,
    @Body({ schema: metadataSchema }) metadata: Metadata,
    @Query({ schema: saveQuery }) { updateRelated }: z.output<typeof saveQuery>,
  ): Promise<MetadataJson> {
    const { ruleChainId: id, version, ruleChainConnections } = metadata;
    const targets = await this.chains.byIds(
      scope,
      ruleChainConnections.map(({ targetRuleChainId }) => targetRuleChainId),
    );
    const graph = toGraph(
      metadata,
      new Map(targets.map((chain) => [chain.id, chain.name])),
      this.types,
      await this.tenants.limits(scope),
    );
    return this.inspected(
      scope,
      await this.chains.saveMetadata(scope, { id, version }, graph, updateRelated),
    );
  }

  private async inspected(scope: Scope, metadata: RuleChainMetadata): Promise<MetadataJson> {
    return metadataJson(metadata, await this.inspector.problems(scope, metadata));
  }
}
