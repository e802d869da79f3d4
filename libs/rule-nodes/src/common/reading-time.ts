import { MAX_CLOCK_SKEW_MS } from '@thornbill/entity-state';
import { deriveId, eventTimeOf, type RuleMessage, type Uuid } from '@thornbill/model';

/** Orders an originator's readings: by their own time, and then by their receipt. */
export type ReadingTime = readonly [ts: number, receivedUs: number];

/** A reading from the future counts as taken when it arrived, or all that follow would look old. */
export function readingTimeOf(message: RuleMessage, ts = eventTimeOf(message)): ReadingTime {
  return [Math.min(ts, message.ts), message.receivedUs];
}

/** Whether a stored time can only have come from a clock that ran ahead. */
export function isAhead(ts: number): boolean {
  return ts > Date.now() + MAX_CLOCK_SKEW_MS;
}

/** Above 0 if the reading is newer than a stored one, and below 0 if it is older. */
export function compareToStored(time: ReadingTime, stored: ReadingTime | undefined): number {
  if (stored === undefined || (isAhead(stored[0]) && !isAhead(time[0]))) return 1;
  return time[0] - stored[0] || time[1] - stored[1];
}

export function newestOf(time: ReadingTime, stored: ReadingTime | undefined): ReadingTime {
  return stored !== undefined && compareToStored(time, stored) < 0 ? stored : time;
}

/** The same for a reading that a device sends twice, as it does when it misses the acknowledgement. */
export function readingIdOf({ id, originator, type, metadata, data }: RuleMessage): Uuid {
  return metadata.ts ? deriveId(originator.id, type, metadata.ts, data) : id;
}
