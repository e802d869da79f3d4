import type { Place, Removal, Sample } from '../calculation.js';
import { pagesOf } from '../history-pages.js';
import type { StoredValues } from '../stored-values.js';

export interface IntervalSample extends Sample {
  readonly ts: number;
  /** The metrics that were worked out, and have no value. */
  readonly absent: readonly string[];
}

/** The stored results of intervals that now have none. Those that follow each other share a removal. */
export async function staleResults(
  samples: readonly IntervalSample[],
  { field, member }: Place,
  stored: StoredValues,
): Promise<Removal[]> {
  if (field.definition.configuration.output?.type !== 'TIME_SERIES') return [];
  const removals: Removal[] = [];
  for (const key of new Set(samples.flatMap(({ absent }) => absent))) {
    const times = new Set(samples.flatMap(({ ts, absent }) => (absent.includes(key) ? ts : [])));
    const source = { name: key, key, store: 'TIME_SERIES', from: { role: 'own' } } as const;
    const range = { startTs: Math.min(...times), endTs: Math.max(...times) + 1 };
    let run: { key: string; startTs: number; endTs: number } | undefined;
    for await (const page of pagesOf(stored, member, source, {
      ...range,
      limit: Infinity,
      order: 'ASC',
    })) {
      for (const { ts } of page) {
        if (!times.has(ts)) run = undefined;
        else if (run) run.endTs = ts + 1;
        else removals.push((run = { key, startTs: ts, endTs: ts + 1 }));
      }
    }
  }
  return removals;
}
