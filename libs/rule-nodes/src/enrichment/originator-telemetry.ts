import { MS_IN, timeUnit } from '@thornbill/conditions';
import { BadInputError, type RuleMessage, valueToJson, valueToText } from '@thornbill/model';
import { type Outcome, RuleNode, success, SUCCESS } from '@thornbill/rule-engine';
import {
  AGGREGATIONS,
  type Point,
  ReadBudget,
  type TimeRange,
  type TimeSeriesStore,
  type View,
} from '@thornbill/telemetry';
import { z } from 'zod';
import { EntityNode } from '../common/entity-node.js';
import { expand } from '../common/patterns.js';
import { booleanField, integerField, textField, textList } from '../configuration-fields.js';
import { enriched } from './fetch-to.js';

const MAX_LIMIT = 1000;

const configuration = z.object({
  latestTsKeyNames: textList.describe('The time series to read. Each is a pattern.'),
  fetchMode: z
    .enum(['FIRST', 'LAST', 'ALL'])
    .describe('Whether to add the first point of the range, the last, or a list.'),
  orderBy: z
    .enum(['ASC', 'DESC'])
    .nullish()
    .describe('With `ALL`, the order of the points by time.'),
  aggregation: z
    .enum(['NONE', ...AGGREGATIONS])
    .nullish()
    .describe('With `ALL`, turns the whole range into one value.'),
  limit: integerField.describe('With `ALL`, the most points to read, up to 1,000.'),
  startInterval: integerField.describe('How long before now the range starts.'),
  endInterval: integerField.describe('How long before now the range ends.'),
  startIntervalTimeUnit: timeUnit.nullish().describe('The unit of `startInterval`.'),
  endIntervalTimeUnit: timeUnit.nullish().describe('The unit of `endInterval`.'),
  useMetadataIntervalPatterns: booleanField.describe(
    'Takes the range from the two patterns instead.',
  ),
  startIntervalPattern: textField.describe(
    'A pattern that gives the start, in milliseconds since 1970.',
  ),
  endIntervalPattern: textField.describe(
    'A pattern that gives the end, in milliseconds since 1970.',
  ),
});

@RuleNode({
  type: 'org.thingsboard.rule.engine.metadata.TbGetTelemetryNode',
  name: 'originator telemetry',
  category: 'ENRICHMENT',
  description: "Adds a range of the originator's time series to the metadata.",
  labels: SUCCESS.labels,
  configuration,
  defaults: {
    latestTsKeyNames: [],
    fetchMode: 'FIRST',
    orderBy: 'ASC',
    aggregation: 'NONE',
    limit: MAX_LIMIT,
    startInterval: 2,
    endInterval: 1,
    startIntervalTimeUnit: 'MINUTES',
    endIntervalTimeUnit: 'MINUTES',
    useMetadataIntervalPatterns: false,
    startIntervalPattern: '',
    endIntervalPattern: '',
  },
  upgrades: [
    (old) => {
      if (old.fetchMode === 'ALL') return;
      if (old.fetchMode !== 'FIRST') old.fetchMode = 'LAST';
      old.orderBy = old.fetchMode === 'FIRST' ? 'ASC' : 'DESC';
      old.aggregation = 'NONE';
    },
    (old) => {
      old.limit ??= MAX_LIMIT;
      old.orderBy ||= 'ASC';
      old.aggregation ||= 'NONE';
    },
  ],
})
export class OriginatorTelemetry extends EntityNode<typeof configuration> {
  async onMessage(message: RuleMessage): Promise<Outcome> {
    const range = this.rangeFor(message);
    const keys = this.settings.latestTsKeyNames.map((pattern) => expand(pattern, message));
    const additions = await this.entities.series(message.originator.id, (store, view) =>
      ReadBudget.run(async (budget) => {
        const texts: [string, string | undefined][] = [];
        for (const key of keys)
          texts.push([key, this.textOf(await this.read(store, view, key, range, budget))]);
        return texts;
      }),
    );
    return success(enriched(message, 'METADATA', additions));
  }

  private async read(
    store: TimeSeriesStore,
    view: View,
    key: string,
    range: TimeRange,
    budget: ReadBudget,
  ): Promise<Point[]> {
    const { fetchMode, aggregation, orderBy, limit } = this.settings;
    if (fetchMode !== 'ALL') {
      const order = fetchMode === 'FIRST' ? 'ASC' : 'DESC';
      return store.range(view, key, { ...range, limit: 1, order }, budget);
    }
    if (aggregation && aggregation !== 'NONE') {
      const bounds = [range.startTs, range.endTs];
      return (await store.aggregate(view, [key], bounds, aggregation, budget)).get(key) ?? [];
    }
    const atMost = limit > 0 ? Math.min(limit, MAX_LIMIT) : MAX_LIMIT;
    return store.range(view, key, { ...range, limit: atMost, order: orderBy ?? 'ASC' }, budget);
  }

  private textOf(points: readonly Point[]): string | undefined {
    const [first] = points;
    if (first === undefined) return undefined;
    // Scripts written for ThingsBoard expect the quote marks.
    if (this.settings.fetchMode !== 'ALL') return JSON.stringify(valueToText(first.value));
    return `[${points.map(({ ts, value }) => `{"ts":${ts},"value":${valueToJson(value)}}`).join()}]`;
  }

  private rangeFor(message: RuleMessage): TimeRange {
    const { settings } = this;
    const now = Date.now();
    const [startTs = NaN, endTs = NaN] = (['start', 'end'] as const).map((end) =>
      settings.useMetadataIntervalPatterns
        ? Number(expand(settings[`${end}IntervalPattern`], message) || NaN)
        : now - settings[`${end}Interval`] * MS_IN[settings[`${end}IntervalTimeUnit`] ?? 'MINUTES'],
    );
    if (!Number.isSafeInteger(startTs) || !Number.isSafeInteger(endTs) || startTs > endTs)
      throw new BadInputError('The interval needs a start and a later end, in milliseconds');
    return { startTs, endTs };
  }
}
