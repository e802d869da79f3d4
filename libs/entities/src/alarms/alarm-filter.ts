import type { Uuid } from '@thornbill/model';
import { Any, type FindOptionsWhere } from 'typeorm';
import { within } from '../common/paging.js';
import type { Alarm, Severity } from './alarm.js';

export const SEARCH_STATUSES = ['ANY', 'ACTIVE', 'CLEARED', 'ACK', 'UNACK'] as const;
export type SearchStatus = (typeof SEARCH_STATUSES)[number];

/** Which alarms a list or a query keeps. What is left out or empty keeps all. */
export interface AlarmFilter {
  /** These two bound the time of creation. */
  readonly startTime?: number | undefined;
  readonly endTime?: number | undefined;
  readonly assigneeId?: Uuid | null | undefined;
  readonly typeList?: readonly string[] | undefined;
  readonly severityList?: readonly Severity[] | undefined;
  /** Both of a pair lift that test, and `ANY` lifts both tests. */
  readonly statusList?: readonly SearchStatus[] | undefined;
}

export function alarmsMatching(filter: AlarmFilter): FindOptionsWhere<Alarm> {
  const { startTime, endTime, typeList = [], severityList = [], statusList = [] } = filter;
  const flag = (yes: SearchStatus, no: SearchStatus): boolean | undefined =>
    statusList.includes('ANY') || statusList.includes(yes) === statusList.includes(no)
      ? undefined
      : statusList.includes(yes);
  return {
    createdTime: (startTime ?? endTime) === undefined ? undefined : within(filter),
    type: typeList.length > 0 ? Any(typeList) : undefined,
    severity: severityList.length > 0 ? Any(severityList) : undefined,
    assigneeId: filter.assigneeId ?? undefined,
    cleared: flag('CLEARED', 'ACTIVE'),
    acknowledged: flag('ACK', 'UNACK'),
  };
}
