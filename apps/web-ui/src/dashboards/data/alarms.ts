import { type Key, membersOf, type Widget } from '@thornbill/dashboards';
import { api } from '../../api/client.js';
import type { Alarm } from '../../api/entities.js';
import type { Body, Page } from '../../api/operations.js';
import { statusOf } from '../../alarms/alarms.js';
import { type Range, spanOf } from '../../charts/range.js';
import type { FoundEntity } from '../../live/entity-data.js';
import { humanize, personName } from '../../ui/format.js';
import { alarmCriteriaOf, completed, queryKeysOf } from './keys.js';
import type { Cell, Row } from './rows.js';
import type { Selection } from './selection.js';
import { cellOf, type Link } from './use-rows.js';

export interface AlarmRow extends Row {
  readonly alarm: Alarm;
}

type Found = Alarm & Partial<Pick<FoundEntity, 'latest'>>;

const ALARM_TIMES: Partial<Record<string, keyof Alarm>> = {
  createdTime: 'createdTime',
  startTime: 'startTs',
  endTime: 'endTs',
  ackTime: 'ackTs',
  clearTime: 'clearTs',
  assignTime: 'assignTs',
};

const TEXTS: Partial<Record<string, (alarm: Alarm) => unknown>> = {
  type: ({ type }) => type,
  originator: ({ originatorName }) => originatorName,
  originatorLabel: ({ originatorLabel }) => originatorLabel,
  originatorDisplayName: ({ originatorLabel, originatorName }) => originatorLabel || originatorName,
  originatorType: ({ originator }) => humanize(originator.entityType),
  severity: ({ severity }) => severity,
  status: statusOf,
  assignee: ({ assignee }) => assignee && personName(assignee),
};

export const ALARM_FIELDS = [...Object.keys(TEXTS), ...Object.keys(ALARM_TIMES), 'details'];

const USUAL_KEYS = Object.entries({
  type: 'Alarm',
  originator: 'Source',
  severity: 'Severity',
  status: 'Status',
  createdTime: 'Raised',
}).map(([name, label]): Key => ({ name, label, type: 'alarm' }));

export const alarmKeysOf = ({ keys }: Widget): Key[] => (keys.length > 0 ? keys : USUAL_KEYS);

export function isTime({ type, name }: Key): boolean {
  return (type === 'alarm' || type === 'field') && Object.hasOwn(ALARM_TIMES, name);
}

/** Another name is a path into the alarm, such as `details.data`. */
function alarmCellOf(key: Key, alarm: Alarm): Cell {
  const time = ALARM_TIMES[key.name];
  const value = Object.hasOwn(TEXTS, key.name)
    ? TEXTS[key.name]?.(alarm)
    : typeof time === 'string'
      ? alarm[time] || undefined
      : key.name.split('.').reduce<unknown>((json, name) => membersOf(json)[name], alarm);
  if (value === undefined || value === null) return { key };
  return { key, text: typeof value === 'string' ? value : JSON.stringify(value) };
}

export async function readAlarms(
  widget: Widget<'alarms'>,
  { entityFilter, keyFilters }: Selection,
  range: Range,
  { page = 0, pageSize, textSearch, sortOrder }: Link,
): Promise<Page<AlarmRow>> {
  const keys = alarmKeysOf(widget).map((key) => completed(key, widget));
  const span = widget.inTimeWindow ? spanOf(range, Date.now()) : undefined;
  const link = { page, pageSize, textSearch, ...alarmCriteriaOf(widget) };
  const found: Page<unknown> = entityFilter
    ? await api.post('/api/alarmsQuery/find', {}, {
        entityFilter,
        keyFilters,
        ...queryKeysOf(keys),
        alarmFields: [{ type: 'ALARM_FIELD', key: 'originator' }],
        pageLink: { ...link, sortOrder, startTs: span?.from, endTs: span?.to },
      } satisfies Body<'post', '/api/alarmsQuery/find'>)
    : await api.page('/api/v2/alarms', {
        ...link,
        startTime: span?.from,
        endTime: span?.to,
        sortProperty: listSortOf(sortOrder?.key.key) ?? 'createdTime',
        sortOrder: sortOrder?.direction ?? 'DESC',
      });
  const data = (found.data as Found[]).map((alarm) => ({
    alarm,
    id: alarm.id.id,
    source: 0,
    entity: alarm.originator,
    name: alarm.originatorName ?? '',
    label: alarm.originatorLabel || (alarm.originatorName ?? ''),
    cells: keys.map((key) =>
      key.type === 'alarm' ? alarmCellOf(key, alarm) : cellOf(key, alarm.latest),
    ),
  }));
  return { ...found, data };
}

/** The list of all alarms sorts by fewer fields than a query does. */
export function listSortOf(field = ''): string | undefined {
  if (['type', 'severity'].includes(field)) return field;
  return Object.hasOwn(ALARM_TIMES, field) && field !== 'assignTime'
    ? ALARM_TIMES[field]
    : undefined;
}
