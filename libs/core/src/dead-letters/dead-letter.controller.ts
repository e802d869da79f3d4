import { Controller, Delete, Get, Post, Query } from '@nestjs/common';
import { mapPage, type Page, type Scope } from '@thornbill/entities';
import {
  type DeadLetter,
  type DeadLetterFilter,
  type DeadLetterGroup,
  DeadLetterService,
} from '@thornbill/rules';
import { z } from 'zod';
import { Allow, Returns, Scoped } from '../rest/decorators.js';
import { pageOf, pageQuery } from '../rest/paging.js';
import { idList, queryFlag, uuid } from '../rest/schemas.js';

const filter = z.object({
  deadLetterIds: idList.optional(),
  ruleNodeId: uuid.optional(),
  cause: z.string().optional(),
});
const query = pageQuery.pick({ page: true, pageSize: true }).extend(filter.shape);
const replayQuery = filter.extend({
  fromStart: queryFlag
    .default(false)
    .describe(
      "Starts each message, as it is, at the first node of its originator's present chain.",
    ),
});
const taken = z.object({ count: z.number() });
const replayed = taken.extend({
  kept: z
    .array(z.object({ reason: z.string(), count: z.number() }))
    .describe('The letters that could not be replayed, and stay.'),
});
const group = z.object({
  ruleChainId: z.string().nullable(),
  ruleNodeId: z.string().nullable(),
  cause: z.string(),
  count: z.number(),
  lastTime: z.number(),
});

type Filter = z.output<typeof filter>;

const narrowed = ({ deadLetterIds: ids, ruleNodeId, cause }: Filter): DeadLetterFilter => ({
  ids,
  ruleNodeId,
  cause,
});

const deadLetterSchema = z.object({
  id: z.object({ id: z.string() }),
  createdTime: z.number(),
  topic: z.string(),
  cause: z.string(),
  size: z.number().describe('Of the stored message, in bytes.'),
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
    .describe(
      'Null if the record could not be decoded, or the page has no room for it. Ask for such a letter alone, by `deadLetterIds`.',
    ),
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
    return mapPage(await this.deadLetters.page(scope, link, narrowed(link)), deadLetterJson);
  }

  @Get('groups')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(z.array(group))
  groups(@Scoped() scope: Scope): Promise<DeadLetterGroup[]> {
    return this.deadLetters.groups(scope);
  }

  @Post('replay')
  @Allow('TENANT_ADMIN')
  @Returns(replayed)
  replay(
    @Scoped() scope: Scope,
    @Query({ schema: replayQuery }) given: z.output<typeof replayQuery>,
  ): Promise<z.input<typeof replayed>> {
    return this.deadLetters.replay(scope, narrowed(given), given.fromStart);
  }

  @Delete()
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(taken)
  async delete(
    @Scoped() scope: Scope,
    @Query({ schema: filter }) given: Filter,
  ): Promise<z.input<typeof taken>> {
    return { count: await this.deadLetters.delete(scope, narrowed(given)) };
  }
}
