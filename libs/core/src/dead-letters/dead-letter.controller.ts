import { Controller, Get, Query } from '@nestjs/common';
import {
  type DeadLetter,
  DeadLetterService,
  mapPage,
  type Page,
  type Scope,
} from '@thornbill/entities';
import { z } from 'zod';
import { Allow, Returns, Scoped } from '../rest/decorators.js';
import { pageOf, pageQuery } from '../rest/paging.js';

const query = pageQuery.pick({ page: true, pageSize: true });

const deadLetterSchema = z.object({
  id: z.object({ id: z.string() }),
  createdTime: z.number(),
  topic: z.string(),
  cause: z.string(),
  message: z
    .object({
      id: z.string(),
      type: z.string(),
      ts: z.number(),
      originator: z.object({ entityType: z.string(), id: z.string() }),
      metadata: z.record(z.string(), z.string()),
      data: z.string(),
      ruleChainId: z.string().optional(),
      ruleNodeId: z.string().optional(),
    })
    .nullable()
    .describe('Null if the record could not be decoded.'),
});

type DeadLetterJson = z.input<typeof deadLetterSchema>;

function deadLetterJson({ id, message, ...letter }: DeadLetter): DeadLetterJson {
  return { id: { id }, ...letter, message: deadLetterSchema.shape.message.parse(message) };
}

@Controller('api/deadLetters')
export class DeadLetterController {
  constructor(private readonly deadLetters: DeadLetterService) {}

  @Get()
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(pageOf(deadLetterSchema))
  async page(
    @Scoped() scope: Scope,
    @Query({ schema: query }) link: z.output<typeof query>,
  ): Promise<Page<DeadLetterJson>> {
    return mapPage(await this.deadLetters.page(scope, link), deadLetterJson);
  }
}
