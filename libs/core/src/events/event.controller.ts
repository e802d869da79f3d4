import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import { mapPage, type Page, type Scope } from '@thornbill/entities';
import { ENTITY_TYPES } from '@thornbill/model';
import { EVENT_TYPES, type EventFilter, EventService } from '@thornbill/rules';
import { z } from 'zod';
import { Allow, EVERYONE, ForReaders, Returns, Scoped } from '../rest/decorators.js';
import { pageOf, pageQuery } from '../rest/paging.js';
import { queryInteger, uuid } from '../rest/schemas.js';
import { eventFilterSchema, type EventJson, eventJson, eventSchema } from './event.schema.js';

const entityPath = z.object({ entityType: z.enum(ENTITY_TYPES), entityId: uuid });
const typePath = entityPath.extend({ eventType: z.enum(EVENT_TYPES) });
const period = z.object({
  startTime: queryInteger(0).optional(),
  endTime: queryInteger(0).optional(),
});
const timePage = pageQuery.extend(period.shape);

type EntityPath = z.output<typeof entityPath>;
type TimePage = z.output<typeof timePage>;

@Controller('api/events/:entityType/:entityId')
export class EventController {
  constructor(private readonly events: EventService) {}

  @Get()
  @Allow(...EVERYONE)
  @Returns(pageOf(eventSchema))
  lifecycle(
    @Scoped() scope: Scope,
    @Param({ schema: entityPath }) path: EntityPath,
    @Query({ schema: timePage }) link: TimePage,
  ): Promise<Page<EventJson>> {
    return this.filtered(scope, path, link, { type: 'LC_EVENT' });
  }

  @Get(':eventType')
  @Allow(...EVERYONE)
  @Returns(pageOf(eventSchema))
  ofType(
    @Scoped() scope: Scope,
    @Param({ schema: typePath }) path: z.output<typeof typePath>,
    @Query({ schema: timePage }) link: TimePage,
  ): Promise<Page<EventJson>> {
    return this.filtered(scope, path, link, { type: path.eventType });
  }

  @Post()
  @ForReaders(true)
  @Allow(...EVERYONE)
  @Returns(pageOf(eventSchema))
  async filtered(
    @Scoped() scope: Scope,
    @Param({ schema: entityPath }) { entityType, entityId: id }: EntityPath,
    @Query({ schema: timePage }) { startTime, endTime, ...link }: TimePage,
    @Body({ schema: eventFilterSchema }) filter: EventFilter,
  ): Promise<Page<EventJson>> {
    const page = await this.events.page(
      scope,
      { entityType, id },
      { ...filter, startTime, endTime },
      link,
    );
    return mapPage(page, (event) => eventJson(event, { entityType, id }));
  }

  @Post('clear')
  @Allow(...EVERYONE)
  clear(
    @Scoped() scope: Scope,
    @Param({ schema: entityPath }) { entityType, entityId: id }: EntityPath,
    @Query({ schema: period }) times: z.output<typeof period>,
    @Body({ schema: eventFilterSchema }) filter: EventFilter,
  ): Promise<void> {
    return this.events.clear(scope, { entityType, id }, { ...filter, ...times });
  }
}
