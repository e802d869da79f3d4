import { type Members, membersOf } from '../json.js';
import { AGGREGATIONS, type CalendarUnit, type Range, type TimeWindow } from '../time-window.js';
import type { Report } from './report.js';
import { at, integer, lookUp, text } from './read.js';

const DAY_MS = 86_400_000;
const LONGEST_MS = 30 * 365 * DAY_MS;
const UNIT_SECONDS = { y: 365 * 86_400, d: 86_400, h: 3600, m: 60 };

const PERIODS: Record<string, CalendarUnit> = {
  HOUR: 'hour',
  DAY: 'day',
  WEEK: 'sundayWeek',
  WEEK_ISO: 'week',
  MONTH: 'month',
  QUARTER: 'quarter',
  HALF_YEAR: 'halfYear',
  YEAR: 'year',
};
const DAYS_AGO = { YESTERDAY: 1, DAY_BEFORE_YESTERDAY: 2, THIS_DAY_LAST_WEEK: 7 };
const BUCKET_DAYS = { WEEK: 7, WEEK_ISO: 7, MONTH: 30, QUARTER: 91 };

export function timeWindowOf(json: unknown, omit: Report): TimeWindow {
  const { selectedTab, realtime, history, timezone } = membersOf(json);
  if (!realtime && !history) return {};
  const isHistory = selectedTab === undefined ? !realtime : selectedTab === 1;
  const tab = membersOf(isHistory ? history : realtime);
  const zone = text(timezone);
  if (zone) omit(`Times are shown in the viewer’s time zone, and not in ${zone}.`);
  const { type } = at(json, 'aggregation');
  const aggregation = AGGREGATIONS.find((each) => each === type) ?? 'AVG';
  return {
    range: (isHistory ? pastRange(tab) : liveRange(tab)) ?? lengthOf(tab.timewindowMs),
    aggregation,
    intervalMs: aggregation === 'NONE' ? undefined : bucketMs(tab.interval, omit),
  };
}

function liveRange({ realtimeType, quickInterval }: Members): Range | undefined {
  return realtimeType === 1 ? calendarRange(quickInterval) : undefined;
}

function pastRange(tab: Members): Range | undefined {
  // Before there was a `historyType`, only the members of the chosen one were stored.
  switch (tab.historyType ?? (tab.timewindowMs === undefined ? 1 : 0)) {
    case 1: {
      const { startTimeMs, endTimeMs } = at(tab, 'fixedTimewindow');
      const [from, to] = [startTimeMs, endTimeMs].map((ms) => integer(ms, 0, 8e15));
      return from !== undefined && to !== undefined && from < to ? { from, to } : undefined;
    }
    case 2:
      return calendarRange(tab.quickInterval);
    case 3:
      return lengthOf(LONGEST_MS);
    default:
      return undefined;
  }
}

function calendarRange(name: unknown): Range | undefined {
  const ago = lookUp(DAYS_AGO, name);
  if (ago) return { unit: 'day', ago };
  const [, which, period] = /^(CURRENT|PREVIOUS)_(\w+?)(_SO_FAR)?$/.exec(text(name) ?? '') ?? [];
  const unit = lookUp(PERIODS, period);
  return unit && { unit, ago: which === 'CURRENT' ? 0 : 1 };
}

function lengthOf(ms: unknown): Range {
  const seconds = Math.round((integer(ms, 1000, LONGEST_MS) ?? 60_000) / 1000);
  if (seconds === UNIT_SECONDS.d) return '24h';
  const [unit, size] = Object.entries(UNIT_SECONDS).find(([, each]) => seconds % each === 0) ?? [];
  return `${seconds / (size ?? 1)}${unit ?? 's'}`;
}

function bucketMs(interval: unknown, omit: Report): number | undefined {
  const days = lookUp(BUCKET_DAYS, interval);
  if (!days) return integer(interval, 0, LONGEST_MS) || undefined;
  omit(`Values are grouped by ${days} days, and not by the calendar.`);
  return days * DAY_MS;
}
