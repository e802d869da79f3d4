import { Controller, Get, Query } from '@nestjs/common';
import { apiJson, mapPage, type Page, type Scope } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { type QueueStats, queueStatsKind, QueueStatsService } from '@thornbill/rules';
import { z } from 'zod';
import { Allow, IdParam, Returns, Scoped } from '../rest/decorators.js';
import { optionalPageQuery, pageOf, requirePage } from '../rest/paging.js';
import { idList, tenantEntityFields } from '../rest/schemas.js';

const { id, createdTime, tenantId } = tenantEntityFields;
const statsSchema = z.object({
  id,
  createdTime,
  tenantId,
  queueName: z.string(),
  serviceId: z.string(),
});
const byIds = z.object({ queueStatsIds: idList });
const pageOrIds = optionalPageQuery.extend(byIds.partial().shape);

type StatsJson = z.input<typeof statsSchema>;

function statsJson(stats: QueueStats): StatsJson {
  return apiJson(queueStatsKind, stats);
}

@Controller('api/queueStats')
export class QueueStatsController {
  constructor(private readonly stats: QueueStatsService) {}

  @Get()
  @Allow('TENANT_ADMIN')
  @Returns(z.union([pageOf(statsSchema), z.array(statsSchema)]))
  async pageOrList(
    @Scoped() scope: Scope,
    @Query({ schema: pageOrIds }) { queueStatsIds, ...link }: z.output<typeof pageOrIds>,
  ): Promise<Page<StatsJson> | StatsJson[]> {
    if (queueStatsIds) return this.list(scope, { queueStatsIds });
    return mapPage(await this.stats.page(scope, requirePage(link)), statsJson);
  }

  @Get('list')
  @Allow('TENANT_ADMIN')
  @Returns(z.array(statsSchema))
  async list(
    @Scoped() scope: Scope,
    @Query({ schema: byIds }) { queueStatsIds }: z.output<typeof byIds>,
  ): Promise<StatsJson[]> {
    return (await this.stats.byIds(scope, queueStatsIds)).map(statsJson);
  }

  @Get(':queueStatsId')
  @Allow('TENANT_ADMIN')
  @Returns(statsSchema)
  async get(@Scoped() scope: Scope, @IdParam('queueStatsId') id: Uuid): Promise<StatsJson> {
    return statsJson(await this.stats.get(scope, id));
  }
}
