import { Controller, Get, Param, Query, StreamableFile, UseFilters } from '@nestjs/common';
import { ApiProduces } from '@nestjs/swagger';
import type { Scope } from '@thornbill/entities';
import { BadInputError, type EntityId } from '@thornbill/model';
import { readRows, TimeSeriesStore } from '@thornbill/telemetry';
import { Readable } from 'node:stream';
import { z } from 'zod';
import { Allow, EVERYONE, Scoped } from '../rest/decorators.js';
import { PlainTextErrorFilter } from '../rest/error-filters.js';
import { queryInteger } from '../rest/schemas.js';
import { DataAccess } from '../telemetry/data-access.js';
import { entityPath, keysIn, keysQuery } from '../telemetry/telemetry.schema.js';
import { csvOf, jsonLinesOf } from './export-formats.js';

const MAX_KEYS = 1000;
const CONTENT_TYPES = { csv: 'text/csv', jsonl: 'application/x-ndjson' };

const exportQuery = keysQuery.extend({
  startTs: queryInteger(Number.MIN_SAFE_INTEGER).default(Number.MIN_SAFE_INTEGER),
  endTs: queryInteger(Number.MIN_SAFE_INTEGER).default(Number.MAX_SAFE_INTEGER),
  format: z.enum(['csv', 'jsonl']).default('csv'),
  delimiter: z.enum([',', ';', '\t']).default(','),
});

@Controller('api/plugins/telemetry/:entityType/:entityId')
@UseFilters(PlainTextErrorFilter)
export class ExportController {
  constructor(
    private readonly access: DataAccess,
    private readonly store: TimeSeriesStore,
  ) {}

  @Get('values/timeseries/export')
  @Allow(...EVERYONE)
  @ApiProduces(...Object.values(CONTENT_TYPES))
  async export(
    @Scoped() scope: Scope,
    @Param({ schema: entityPath }) entity: EntityId,
    @Query({ schema: exportQuery }) query: z.output<typeof exportQuery>,
  ): Promise<StreamableFile> {
    const view = await this.access.viewFor(scope, entity);
    const keys = keysIn(query) ?? (await this.store.keyNames(view));
    if (keys.length > MAX_KEYS) throw new BadInputError(`Name at most ${MAX_KEYS} keys to export`);
    const pages = await started(readRows(this.store, view, keys, query));
    const text =
      query.format === 'csv' ? csvOf(keys, pages, query.delimiter) : jsonLinesOf(keys, pages);
    return new StreamableFile(Readable.from(text, { objectMode: false }), {
      type: `${CONTENT_TYPES[query.format]}; charset=utf-8`,
      disposition: `attachment; filename="${entity.id}.${query.format}"`,
    });
  }
}

/** Reads the first page now, while a refusal can still be the answer. */
async function started<Page>(pages: AsyncGenerator<Page>): Promise<AsyncGenerator<Page>> {
  const first = [await pages.next()];
  return (async function* () {
    for (const { done, value } of first.splice(0)) if (!done) yield value;
    yield* pages;
  })();
}
