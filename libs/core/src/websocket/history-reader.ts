import { BadInputError } from '@thornbill/model';
import {
  AGGREGATIONS,
  bucketBounds,
  INTERVAL_TYPES,
  type Point,
  type ReadBudget,
  type TimeSeriesStore,
  type View,
} from '@thornbill/telemetry';
import { z } from 'zod';
import { instant } from '../queries/query.schema.js';
import { orElse, text } from '../rest/schemas.js';

const DEFAULT_LIMIT = 100;
/** A frame is built in memory. */
const MAX_POINTS = 500_000;
const MAX_READS = 20_000;

export const historyFields = {
  startTs: instant,
  interval: instant,
  intervalType: orElse(z.enum(INTERVAL_TYPES), 'MILLISECONDS'),
  timeZoneId: text,
  limit: orElse(z.int().min(0), 0),
  agg: orElse(z.enum([...AGGREGATIONS, 'NONE']), 'NONE'),
};

type Fields = z.output<z.ZodObject<typeof historyFields>>;

export type HistoryRequest = Omit<Fields, 'intervalType' | 'timeZoneId'> &
  Partial<Fields> & { readonly endTs: number };

/** Reads the history for one frame, within the bounds of one. */
export class HistoryReader {
  private room = MAX_POINTS;
  private reads = 0;

  constructor(
    private readonly store: TimeSeriesStore,
    private readonly budget: ReadBudget,
  ) {}

  /** Raw points are newest first, aggregated ones oldest first. */
  async read(view: View, key: string, request: HistoryRequest): Promise<Point[]> {
    const { startTs, agg, interval, intervalType = 'MILLISECONDS', timeZoneId } = request;
    const endTs = Math.min(request.endTs, Number.MAX_SAFE_INTEGER);
    if (agg !== 'NONE' && interval <= 0 && intervalType === 'MILLISECONDS')
      throw new BadInputError('An aggregation needs an interval');
    if (++this.reads > MAX_READS)
      throw new BadInputError(`A command may read at most ${MAX_READS} series`);
    const limit = Math.min(request.limit || DEFAULT_LIMIT, this.room + 1);
    let points: Point[];
    if (agg === 'NONE') {
      points = await this.store.range(
        view,
        key,
        { startTs, endTs, limit, order: 'DESC' },
        this.budget,
      );
    } else {
      const timeZone = timeZoneId ?? undefined;
      const bounds = bucketBounds({ startTs, endTs, interval, intervalType, timeZone });
      points = (await this.store.aggregate(view, [key], bounds, agg, this.budget)).get(key) ?? [];
    }
    this.room -= points.length;
    if (this.room < 0)
      throw new BadInputError(
        `The result has over ${MAX_POINTS} points: lower the limit or shorten the range`,
      );
    return points;
  }
}
