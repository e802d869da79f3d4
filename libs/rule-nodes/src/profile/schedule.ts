import { alarmSchedule, type AlarmSchedule, MS_IN } from '@thornbill/entities';
import { type Value, valueToText } from '@thornbill/model';

const WEEKDAYS = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];
const clocks = new Map<string, Intl.DateTimeFormat>();

/** `dynamic`, an attribute's value, replaces the schedule if it is one. */
export function isScheduled(fixed: AlarmSchedule, dynamic: Value | undefined, ts: number): boolean {
  if (!fixed.type || fixed.type === 'ANY_TIME') return true;
  const schedule = scheduleIn(dynamic) ?? fixed;
  if (schedule.type === 'ANY_TIME') return true;
  const { day, ms } = localTime(schedule.timezone || 'UTC', ts);
  const hours =
    (schedule.type ?? fixed.type) === 'CUSTOM'
      ? schedule.items?.find(({ enabled, dayOfWeek }) => enabled && dayOfWeek === day)
      : (!schedule.daysOfWeek?.length || schedule.daysOfWeek.includes(day)) && schedule;
  if (!hours) return false;
  const [start, end] = [hours.startsOn ?? 0, hours.endsOn || MS_IN.DAYS];
  return start <= end ? start <= ms && ms < end : start <= ms || ms < end;
}

function scheduleIn(value: Value | undefined): AlarmSchedule | undefined {
  if (value === undefined) return undefined;
  try {
    const schedule = alarmSchedule.parse(JSON.parse(valueToText(value)));
    return (schedule.type ?? schedule.items ?? schedule.daysOfWeek) ? schedule : undefined;
  } catch {
    return undefined;
  }
}

function localTime(zone: string, ts: number): { day: number; ms: number } {
  const timeZone = zone.toLowerCase();
  const clock =
    clocks.get(timeZone) ??
    new Intl.DateTimeFormat('en-US', {
      timeZone,
      weekday: 'short',
      hour: 'numeric',
      minute: 'numeric',
      hourCycle: 'h23',
    });
  clocks.set(timeZone, clock);
  const {
    weekday = '',
    hour,
    minute,
  } = Object.fromEntries(clock.formatToParts(ts).map(({ type, value }) => [type, value]));
  return {
    day: WEEKDAYS.indexOf(weekday) + 1,
    ms: Number(hour) * MS_IN.HOURS + Number(minute) * MS_IN.MINUTES + (ts % MS_IN.MINUTES),
  };
}
