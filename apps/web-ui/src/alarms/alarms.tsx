import { useThrottledValue } from '@mantine/hooks';
import { Check, CheckCheck } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { api } from '../api/client.js';
import type { Alarm, Severity } from '../api/entities.js';
import { perform, queryClient } from '../api/queries.js';
import { EntityLink } from '../entities/entity-link.js';
import { useAlarmCount } from '../live/values.js';
import { type Actions, Ago, type Column, humanize, Tag } from '../ui/index.js';

const COLORS = {
  CRITICAL: 'red',
  MAJOR: 'orange',
  MINOR: 'yellow',
  WARNING: 'blue',
  INDETERMINATE: 'gray',
};

/** A change that moves no count, as of severity or assignee, shows after this long. */
export const ALARM_REFRESH_MS = 15_000;

export function SeverityTag({ severity }: { severity: Severity }): ReactNode {
  return <Tag color={COLORS[severity]}>{humanize(severity)}</Tag>;
}

export function statusOf({
  cleared,
  acknowledged,
}: Pick<Alarm, 'cleared' | 'acknowledged'>): string {
  if (cleared) return acknowledged ? 'Cleared' : 'Cleared, unacknowledged';
  return acknowledged ? 'Acknowledged' : 'Active';
}

export const ALARM_COLUMNS = {
  type: { title: 'Alarm', sort: 'type', cell: ({ type }) => type },
  typeAndSource: {
    title: 'Alarm',
    sort: 'type',
    cell: ({ type, originatorName }) => (
      <>
        {type}
        <span className="subline">{originatorName}</span>
      </>
    ),
  },
  source: {
    title: 'Source',
    cell: ({ originator, originatorName }) => (
      <EntityLink entity={originator} name={originatorName ?? 'Deleted'} />
    ),
  },
  severity: { title: 'Severity', cell: ({ severity }) => <SeverityTag severity={severity} /> },
  status: {
    title: 'Status',
    minor: true,
    cell: (alarm) => <span className={alarm.cleared ? 'faint' : undefined}>{statusOf(alarm)}</span>,
  },
  raised: {
    title: 'Raised',
    sort: 'createdTime',
    cell: ({ createdTime }) => <Ago ts={createdTime} />,
  },
} satisfies Record<string, Column<Alarm>>;

export function alarmActions(alarms: readonly Alarm[]): Actions {
  const each = (
    path: '/api/alarm/{alarmId}/ack' | '/api/alarm/{alarmId}/clear',
    chosen: Alarm[],
  ): Promise<void> =>
    perform(Promise.all(chosen.map(({ id }) => api.post(path, { alarmId: id.id }))));
  const unacknowledged = alarms.filter(({ acknowledged }) => !acknowledged);
  const active = alarms.filter(({ cleared }) => !cleared);
  return [
    unacknowledged.length > 0 && {
      label: 'Acknowledge',
      icon: Check,
      run: () => each('/api/alarm/{alarmId}/ack', unacknowledged),
    },
    active.length > 0 && {
      label: 'Clear',
      icon: CheckCheck,
      run: () => each('/api/alarm/{alarmId}/clear', active),
    },
  ];
}

/** Reloads the queries under `queryKey` when an alarm is raised, acknowledged or cleared. */
export function useAlarmRefresh(...queryKey: string[]): void {
  const counts = [
    useAlarmCount({ statusList: ['ACTIVE'] }),
    useAlarmCount({ statusList: ['UNACK'] }),
  ];
  const stamp = useThrottledValue(counts.includes(undefined) ? null : counts.join(), 1000);
  const key = JSON.stringify(queryKey);
  useEffect(() => {
    if (stamp !== null)
      void queryClient.invalidateQueries({ queryKey: JSON.parse(key) as string[] });
  }, [stamp, key]);
}
