import type { Source } from '@thornbill/rules';
import { ALL_TIME } from '@thornbill/telemetry';
import type { Place } from '../calculation.js';
import { pagesOf } from '../history-pages.js';
import type { StoredValues } from '../stored-values.js';
import { numberOf } from '../values.js';
import type { HeldArguments } from './held-arguments.js';
import { order, type Stamp } from './held-value.js';
import type { WindowPoint } from './rolling-window.js';

export async function loadLatest(
  held: HeldArguments,
  sources: readonly Source[],
  { member, terms }: Place,
  stored: StoredValues,
): Promise<void> {
  const found = await Promise.all(sources.map((source) => stored.latest(member, source)));
  for (const [index, source] of sources.entries()) held.takeStored(source, found[index], terms);
}

/** Whether a newer reading, up to the stored `latest`, was received before this one. */
export async function cameLate(
  reading: Stamp,
  latest: Stamp,
  source: Source,
  { member }: Place,
  stored: StoredValues,
): Promise<boolean> {
  const query = {
    startTs: reading.ts + 1,
    endTs: latest.ts + 1,
    limit: Infinity,
    order: 'DESC',
  } as const;
  const precedes = (point: Stamp): boolean =>
    point.receivedUs < reading.receivedUs && order(point, reading, true) > 0;
  for await (const page of pagesOf(stored, member, source, query))
    if (page.some(precedes)) return true;
  return false;
}

/** Each up to the last value that was taken: later ones are still on their way. */
export async function loadWindows(
  held: HeldArguments,
  sources: readonly Source[],
  { member }: Place,
  stored: StoredValues,
  now: number,
): Promise<void> {
  for (const source of sources) {
    const window = held.windows.get(source.name);
    if (window === undefined || window.hasUnstored) continue;
    const startTs = window.startAt(now);
    const endTs = Math.max(startTs, (held.held(source.name)?.ts ?? ALL_TIME.endTs - 1) + 1);
    const query = { startTs, endTs, limit: window.limit, order: 'DESC' } as const;
    const points: WindowPoint[] = [];
    for await (const page of pagesOf(stored, member, source, query))
      for (const { ts, value } of page) points.push([ts, numberOf(value) ?? NaN]);
    window.points = points.reverse();
  }
}
