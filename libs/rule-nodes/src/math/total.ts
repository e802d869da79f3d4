import type { AttributeScope, Uuid } from '@thornbill/model';
import { nextReceiveTimeUs } from '@thornbill/runtime';
import { FUTURE_MARGIN_MS, type StampedValue } from '@thornbill/telemetry';
import type { Entities } from '../common/entities.js';

/** Where a result is stored. */
export interface Place {
  readonly type: string;
  readonly key: string;
  readonly attributeScope: AttributeScope;
}

/** How far the points of a series may be back-dated. A deletion of its history hides no more than that. */
const SERIES_LAG_US = 5_000_000;

export async function storedTotal(
  entities: Entities,
  entityId: Uuid,
  { type, key, attributeScope: scope }: Place,
): Promise<StampedValue | undefined> {
  return type === 'ATTRIBUTE'
    ? entities.stampedAttribute(entityId, { scope, key })
    : entities.series(entityId, (store, view) => store.stampedLatest(view, key));
}

/**
 * A result ranks just above the total that it was computed from. So a user's write or deletion
 * since then wins over it, even if the result is stored later.
 */
export function stampAfter(
  base: StampedValue | undefined,
  { type }: Place,
): Omit<StampedValue, 'value'> {
  const now = Date.now();
  if (base === undefined) return { receivedUs: nextReceiveTimeUs(), ts: now };
  const earliestUs = type === 'ATTRIBUTE' ? 0 : nextReceiveTimeUs() - SERIES_LAG_US;
  const ts = base.ts > now + FUTURE_MARGIN_MS ? now : Math.max(now, base.ts);
  return { receivedUs: Math.max(base.receivedUs + 1, earliestUs), ts };
}
