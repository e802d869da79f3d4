import { type Key, membersOf, type Widget } from '@thornbill/dashboards';
import type { Sample } from '../../charts/points.js';
import type { History, Target, Track } from '../../charts/read-history.js';
import { useSeries } from '../../charts/use-series.js';
import type { Live } from '../../live/use-live.js';
import { useFunctions } from '../sandbox/functions.js';
import { useWindow } from '../view/view.js';
import { argumentOf, type Row, withResult } from './rows.js';

/** One key of one entity, over time. */
export interface Line extends Track {
  readonly row: Row;
  readonly key: Key;
}

export interface Lines extends History {
  readonly lines: readonly Line[];
}

/** With an interval of its owner's choosing, a chart may have more buckets than it would choose. */
const MAX_BUCKETS = 720;

/** A `transform` sees the point before, and so runs over a whole series in one call. A point that it fails on is left out. */
function overSeries(body: string): string {
  return `function transform(time, value, prevValue, timePrev, prevOrigValue) {\n${body}\n}
    var last, result, points = [], failure;
    samples.forEach(function (sample) {
      try {
        result = transform(sample[0], sample[1], result, last && last[0], last && last[1]);
        last = sample;
        points.push([sample[0], result]);
      } catch (error) {
        failure = String(error);
      }
    });
    return { points: points, failure: failure };`;
}

/** The history of some keys of some rows, over the widget's time window. */
export function useHistory(
  widget: Widget,
  wanted: readonly Pick<Line, 'row' | 'key'>[],
  { buckets, isExact }: { buckets: number; isExact?: boolean },
): Live<Lines> & { refetch: () => unknown } {
  const window = useWindow(widget);
  const functions = useFunctions();
  const { data, error, refetch } = useSeries({
    ...window,
    targets: wanted.map(({ row, key }) => ({
      entity: row.entity as Target['entity'],
      key: key.name,
    })),
    buckets: window.intervalMs === undefined ? buckets : MAX_BUCKETS,
    isExact,
  });
  if (!data) return { error: error ?? undefined, refetch };
  const lines = wanted.map(({ row, key }, index): Line => {
    const track = data.tracks[index] ?? { samples: [] };
    if (!key.transform) return { ...track, row, key };
    const samples = track.samples.map(([ts, text]) => [ts, argumentOf(text)]);
    const { points, failure = '' } = membersOf(
      functions.once(`series ${index}`, overSeries(key.transform), { samples }),
    );
    // Thrown on its own, so that the tile warns of it and keeps the other points.
    functions.once(`failure ${index}`, 'if (failure) throw failure;', { failure });
    const transformed = (Array.isArray(points) ? (points as [number, unknown][]) : []).flatMap(
      ([ts, result]): Sample[] => {
        const { text } = withResult({ key }, result);
        return text === undefined ? [] : [[ts, text]];
      },
    );
    return { samples: transformed, intervalMs: track.intervalMs, row, key };
  });
  return { data: { ...data, lines }, refetch };
}
