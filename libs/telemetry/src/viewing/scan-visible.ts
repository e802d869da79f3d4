import type { Sql } from '@thornbill/database';
import { type Scan, scanHistory, type Stretch } from '../history/scan-history.js';
import type { Sight } from './sight.js';

/** Each part costs its own queries. Beyond this, it is cheaper to read through the gaps. */
const MAX_SEPARATE_PARTS = 4;

/** As `scanHistory`, less what the viewer does not see. */
export async function* scanVisible(
  sql: Sql,
  scan: Scan,
  sight: Sight,
): AsyncGenerator<Iterable<Stretch>> {
  const parts = sight.partsOf(scan);
  if (parts.length <= MAX_SEPARATE_PARTS) {
    for (const part of scan.order === 'ASC' ? parts : parts.reverse())
      yield* scanHistory(sql, { ...scan, ...part });
    return;
  }
  // Without bounds, since a chunk's summary could count hidden points.
  const { bounds, ...ofPoints } = scan;
  for await (const page of scanHistory(sql, ofPoints)) yield visibleOf(page, sight);
}

function* visibleOf(page: Iterable<Stretch>, sight: Sight): Generator<Stretch> {
  for (const stretch of page)
    if ('points' in stretch)
      yield { ...stretch, points: stretch.points.filter(({ ts }) => sight.sees(ts)) };
}
