import { Body, Controller, Delete, Get, Param, Post, Query, UseFilters } from '@nestjs/common';
import { ApiBody, ApiParam } from '@nestjs/swagger';
import type { Scope } from '@thornbill/entities';
import type { EntityId } from '@thornbill/model';
import { z } from 'zod';
import { Allow, EVERYONE, ForOperators, Returns, Scoped } from '../rest/decorators.js';
import { PlainTextErrorFilter } from '../rest/error-filters.js';
import { queryInteger } from '../rest/schemas.js';
import { ReturnsJsonText, seriesJson } from './responses.js';
import {
  type DeletionQuery,
  deletionQuery,
  entityPath,
  keysIn,
  latestOrRangeQuery,
  type RangeQuery,
  rangeQuery,
  seriesResponse,
} from './telemetry.schema.js';
import { TimeSeriesService } from './time-series.service.js';

const UPLOAD = {
  description: '`{key: value}`, `{ts, values: {key: value}}`, or an array of either',
  schema: { oneOf: [{ type: 'object' }, { type: 'array', items: { type: 'object' } }] },
};
const IGNORED = { name: 'ignored', example: 'ANY' };

@Controller('api/plugins/telemetry/:entityType/:entityId')
@UseFilters(PlainTextErrorFilter)
export class TimeSeriesController {
  constructor(private readonly series: TimeSeriesService) {}

  @Get('keys/timeseries')
  @Allow(...EVERYONE)
  @Returns(z.array(z.string()))
  keys(@Scoped() scope: Scope, @Param({ schema: entityPath }) entity: EntityId): Promise<string[]> {
    return this.series.keys(scope, entity);
  }

  @Get('values/timeseries')
  @Allow(...EVERYONE)
  @ReturnsJsonText(seriesResponse)
  async latestOrRange(
    @Scoped() scope: Scope,
    @Param({ schema: entityPath }) entity: EntityId,
    @Query({ schema: latestOrRangeQuery }) query: z.output<typeof latestOrRangeQuery>,
  ): Promise<string> {
    const { startTs, endTs, useStrictDataTypes } = query;
    if (startTs !== undefined && endTs !== undefined)
      return this.range(scope, entity, { ...query, startTs, endTs });
    return seriesJson(await this.series.latest(scope, entity, keysIn(query)), useStrictDataTypes);
  }

  @Get('values/timeseries/history')
  @Allow(...EVERYONE)
  @ReturnsJsonText(seriesResponse)
  async range(
    @Scoped() scope: Scope,
    @Param({ schema: entityPath }) entity: EntityId,
    @Query({ schema: rangeQuery }) query: RangeQuery,
  ): Promise<string> {
    return seriesJson(await this.series.range(scope, entity, query), query.useStrictDataTypes);
  }

  @Post('timeseries/:ignored')
  @Allow(...EVERYONE)
  @ForOperators()
  @ApiParam(IGNORED)
  @ApiBody(UPLOAD)
  save(
    @Scoped() scope: Scope,
    @Param({ schema: entityPath }) entity: EntityId,
    @Body() body = '',
  ): Promise<void> {
    return this.series.save(scope, entity, body);
  }

  @Post('timeseries/:ignored/:ttl')
  @Allow(...EVERYONE)
  @ApiParam(IGNORED)
  @ApiBody(UPLOAD)
  saveWithTtl(
    @Scoped() scope: Scope,
    @Param({ schema: entityPath }) entity: EntityId,
    @Param('ttl', { schema: queryInteger(0) }) ttlSeconds: number,
    @Body() body = '',
  ): Promise<void> {
    return this.series.save(scope, entity, body, ttlSeconds);
  }

  @Delete('timeseries/delete')
  @Allow(...EVERYONE)
  delete(
    @Scoped() scope: Scope,
    @Param({ schema: entityPath }) entity: EntityId,
    @Query({ schema: deletionQuery }) query: DeletionQuery,
  ): Promise<void> {
    return this.series.delete(scope, entity, query);
  }
}
