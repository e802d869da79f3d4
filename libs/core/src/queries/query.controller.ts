import { Body, Controller, Post, Query } from '@nestjs/common';
import {
  type AlarmCountQuery,
  type AlarmQuery,
  AlarmQueryService,
  AUTHORITIES,
  type CountQuery,
  type EntityQuery,
  EntityQueryService,
  mapPage,
  type Page,
  type Scope,
  Viewers,
} from '@thornbill/entities';
import { ATTRIBUTE_SCOPES, type Value, valueToJson } from '@thornbill/model';
import { type CurrentValue, CurrentValues, TIME_SERIES } from '@thornbill/telemetry';
import { z } from 'zod';
import { Allow, ForReaders, Returns, Scoped } from '../rest/decorators.js';
import { pageOf } from '../rest/paging.js';
import { queryFlag, queryList } from '../rest/schemas.js';
import { attributeScope } from '../telemetry/telemetry.schema.js';
import { type AlarmData, AlarmResults, entityDataOf } from './query-results.js';
import {
  alarmCountQuery,
  alarmQuery,
  countQuery,
  type EntityData,
  entityDataSchema,
  entityQuery,
} from './query.schema.js';

const MAX_ENTITIES_FOR_KEYS = 100;

const names = z.array(z.string());
const keysOptions = z.object({
  timeseries: queryFlag,
  attributes: queryFlag,
  scope: attributeScope.optional(),
});
const keysSchema = z.object({ entityTypes: names, timeseries: names, attribute: names });

const samplesOptions = z.object({
  includeTimeseries: queryFlag.default(true),
  includeAttributes: queryFlag.default(true),
  scopes: queryList.pipe(z.array(attributeScope)).optional(),
  includeSamples: queryFlag.default(false),
});
const sampled = z.array(
  z.object({
    key: z.string(),
    sample: z.object({ ts: z.number(), value: z.unknown() }).nullable(),
  }),
);
const samplesSchema = z.object({
  entityTypes: names,
  timeseries: sampled.nullable(),
  attributes: z.record(z.string(), sampled).nullable(),
});

@Controller('api')
export class QueryController {
  constructor(
    private readonly entities: EntityQueryService,
    private readonly alarms: AlarmQueryService,
    private readonly alarmResults: AlarmResults,
    private readonly values: CurrentValues,
    private readonly viewers: Viewers,
  ) {}

  @Post('entitiesQuery/count')
  @Allow(...AUTHORITIES)
  @ForReaders(true)
  @Returns(z.number())
  count(@Scoped() scope: Scope, @Body({ schema: countQuery }) query: CountQuery): Promise<number> {
    return this.entities.count(scope, query);
  }

  @Post('entitiesQuery/find')
  @Allow(...AUTHORITIES)
  @ForReaders(true)
  @Returns(pageOf(entityDataSchema))
  async find(
    @Scoped() scope: Scope,
    @Body({ schema: entityQuery }) query: EntityQuery,
  ): Promise<Page<EntityData>> {
    return mapPage(await this.entities.find(scope, query), entityDataOf);
  }

  @Post('entitiesQuery/find/keys')
  @Allow('TENANT_ADMIN', 'CUSTOMER_USER')
  @ForReaders(true)
  @Returns(keysSchema)
  async keys(
    @Scoped() scope: Scope,
    @Body({ schema: entityQuery }) query: EntityQuery,
    @Query({ schema: keysOptions }) options: z.output<typeof keysOptions>,
  ): Promise<z.input<typeof keysSchema>> {
    const { entityTypes, samplesOf } = await this.sample(scope, query);
    const namesIn = (sources: readonly string[]): string[] =>
      [...new Set(sources.flatMap(samplesOf).map(({ key }) => key))].sort();
    return {
      entityTypes,
      timeseries: options.timeseries ? namesIn([TIME_SERIES]) : [],
      attribute: options.attributes
        ? namesIn(options.scope ? [options.scope] : ATTRIBUTE_SCOPES)
        : [],
    };
  }

  @Post('v2/entitiesQuery/find/keys')
  @Allow('TENANT_ADMIN', 'CUSTOMER_USER')
  @ForReaders(true)
  @Returns(samplesSchema)
  async keysWithSamples(
    @Scoped() scope: Scope,
    @Body({ schema: entityQuery }) query: EntityQuery,
    @Query({ schema: samplesOptions }) options: z.output<typeof samplesOptions>,
  ): Promise<z.input<typeof samplesSchema>> {
    const { entityTypes, samplesOf } = await this.sample(scope, query);
    const listed = (source: string): z.input<typeof sampled> =>
      samplesOf(source).map(({ key, ts, value }) => ({
        key,
        sample: options.includeSamples ? { ts, value: plain(value) } : null,
      }));
    const scopes: readonly string[] = options.scopes ?? ATTRIBUTE_SCOPES;
    return {
      entityTypes,
      timeseries: options.includeTimeseries ? listed(TIME_SERIES) : null,
      attributes: options.includeAttributes
        ? Object.fromEntries(scopes.map((each) => [each, listed(each)]))
        : null,
    };
  }

  @Post('alarmsQuery/find')
  @Allow('TENANT_ADMIN', 'CUSTOMER_USER')
  @ForReaders(true)
  @Returns(
    pageOf(
      entityDataSchema
        .pick({ entityId: true, latest: true })
        .describe('With the fields of an alarm info'),
    ),
  )
  async findAlarms(
    @Scoped() scope: Scope,
    @Body({ schema: alarmQuery }) query: AlarmQuery,
  ): Promise<Page<AlarmData>> {
    return (await this.alarmResults.find(scope, query)).page;
  }

  @Post('alarmsQuery/count')
  @Allow('TENANT_ADMIN', 'CUSTOMER_USER')
  @ForReaders(true)
  @Returns(z.number())
  countAlarms(
    @Scoped() scope: Scope,
    @Body({ schema: alarmCountQuery }) query: AlarmCountQuery,
  ): Promise<number> {
    return this.alarms.count(scope, query);
  }

  private async sample(
    scope: Scope,
    query: EntityQuery,
  ): Promise<{ entityTypes: string[]; samplesOf: (source: string) => CurrentValue[] }> {
    const pageLink = {
      ...query.pageLink,
      pageSize: Math.min(query.pageLink.pageSize, MAX_ENTITIES_FOR_KEYS),
    };
    const ids = (await this.entities.select(scope, { ...query, pageLink })).data.map(
      ({ entityId }) => entityId,
    );
    const samples = await this.values.samples(
      await this.viewers.of(scope),
      ids.map(({ id }) => id),
    );
    return {
      entityTypes: [...new Set(ids.map(({ entityType }) => entityType))],
      samplesOf: (source) => samples.filter((sample) => sample.source === source),
    };
  }
}

function plain(value: Value): unknown {
  return JSON.parse(valueToJson(value));
}
