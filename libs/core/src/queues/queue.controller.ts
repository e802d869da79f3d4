import { Body, Controller, Delete, Get, Param, Post, Query } from '@nestjs/common';
import { mapPage, NotFoundError, type Page, type Scope } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { QueueService } from '@thornbill/rules';
import { z } from 'zod';
import { Allow, IdParam, Returns, Scoped } from '../rest/decorators.js';
import { pageOf, pageQuery } from '../rest/paging.js';
import { type QueueJson, queueJson, queueSchema } from './queue.schema.js';

const query = pageQuery.extend({
  serviceType: z.enum(['TB_RULE_ENGINE', 'TB-RULE-ENGINE']).optional(),
});

@Controller('api/queues')
export class QueueController {
  constructor(private readonly queues: QueueService) {}

  @Get()
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(pageOf(queueSchema))
  async page(
    @Scoped() scope: Scope,
    @Query({ schema: query }) link: z.output<typeof query>,
  ): Promise<Page<QueueJson>> {
    return mapPage(await this.queues.pageInUse(scope, link), queueJson);
  }

  @Post()
  @Allow('SYS_ADMIN')
  @Returns(queueSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: queueSchema }) body: z.output<typeof queueSchema>,
  ): Promise<QueueJson> {
    const { id, createdTime, tenantId, ...settings } = body;
    return queueJson(await this.queues.saveSystemQueue(scope, id, settings));
  }

  @Delete(':queueId')
  @Allow('SYS_ADMIN')
  delete(@Scoped() scope: Scope, @IdParam('queueId') id: Uuid): Promise<void> {
    return this.queues.retireSystemQueue(scope, id);
  }

  @Get(':queueId')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(queueSchema)
  async get(@Scoped() scope: Scope, @IdParam('queueId') id: Uuid): Promise<QueueJson> {
    const queue = await this.queues.get(scope, id);
    if (queue.partitions === 0) throw new NotFoundError();
    return queueJson(queue);
  }

  @Get('name/:queueName')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(queueSchema)
  async byName(
    @Scoped() scope: Scope,
    @Param('queueName', { schema: z.string() }) name: string,
  ): Promise<QueueJson> {
    return queueJson(await this.queues.getByName(scope, name));
  }
}
