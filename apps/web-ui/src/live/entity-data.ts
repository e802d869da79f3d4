import type { Answer } from '../api/operations.js';

export type FoundPage = Answer<'post', '/api/entitiesQuery/find'>;
export type FoundEntity = FoundPage['data'][number];
export type TimedText = FoundEntity['latest'][string][string];

/** A frame of an `ENTITY_DATA` subscription: a whole page, or news of some of its entities. */
export interface EntityFrame {
  data?: FoundPage | null;
  update?:
    | {
        entityId: FoundEntity['entityId'];
        latest: FoundEntity['latest'] | null;
        timeseries: Record<string, TimedText[]> | null;
      }[]
    | null;
}

/** A missing value and a deleted one both come as the time 0 with no text. */
export function isPresent(value: TimedText | undefined): value is TimedText {
  return typeof value?.value === 'string' && (value.ts !== 0 || value.value !== '');
}
