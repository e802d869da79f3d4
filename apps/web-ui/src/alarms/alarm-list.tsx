import { BellOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { type EntityRef, pathOf, SEVERITIES } from '../api/entities.js';
import { useApi } from '../api/queries.js';
import { optionsOf } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import { deleteAction, Empty, Filter, PagedList, personName, useUrlState } from '../ui/index.js';
import { AlarmDrawer } from './alarm-drawer.js';
import { ALARM_COLUMNS, ALARM_REFRESH_MS, alarmActions, useAlarmRefresh } from './alarms.js';

const STATUSES = {
  ACTIVE: 'Not cleared',
  UNACK: 'Unacknowledged',
  ACK: 'Acknowledged',
  CLEARED: 'Cleared',
  ANY: 'Any status',
};

/** An entity's alarms, with those that propagate to it, or else all that the user may see. */
export function AlarmList({ originator }: { originator?: EntityRef }): ReactNode {
  const { canWrite, canOperate, id: me } = useUser();
  const [params, change] = useUrlState();
  const types = useApi('/api/alarm/types', { page: 0, pageSize: 200 }).data?.data ?? [];
  const filter = {
    statusList: params.get('status') ?? 'ACTIVE',
    severityList: params.get('severity'),
    type: params.get('type'),
    assigneeId: params.has('assignee') ? me.id : null,
  };
  const isFiltered = ['status', 'severity', 'type', 'assignee'].some((name) => params.has(name));
  const { typeAndSource, severity, status, raised } = ALARM_COLUMNS;
  useAlarmRefresh('list', 'Alarms');
  return (
    <>
      <PagedList
        label="Alarms"
        load={(link) =>
          originator
            ? api.page('/api/v2/alarm/{entityType}/{entityId}', {
                ...link,
                ...filter,
                ...pathOf(originator),
              })
            : api.page('/api/v2/alarms', { ...link, ...filter })
        }
        refetchInterval={ALARM_REFRESH_MS}
        onOpen={({ id }) => change({ alarm: id.id })}
        filters={
          <>
            <Filter name="status" label="Status" fallback="ACTIVE" options={optionsOf(STATUSES)} />
            <Filter name="severity" label="Severity" options={optionsOf(SEVERITIES)} />
            <Filter
              name="type"
              label="Type"
              options={types.map(({ type }) => ({ value: type, label: type }))}
            />
            <Filter
              name="assignee"
              label="Assignee"
              options={[{ value: 'me', label: 'Assigned to me' }]}
            />
          </>
        }
        columns={[
          typeAndSource,
          severity,
          status,
          {
            title: 'Assignee',
            minor: true,
            cell: ({ assignee }) => assignee && personName(assignee),
          },
          { ...raised, minor: true },
        ]}
        actions={(alarm) =>
          canOperate
            ? [
                ...alarmActions([alarm]),
                canWrite &&
                  deleteAction(
                    'this alarm',
                    () => api.delete('/api/alarm/{alarmId}', { alarmId: alarm.id.id }),
                    'Its comments are deleted too.',
                  ),
              ]
            : []
        }
        bulk={canOperate && alarmActions}
        empty={
          isFiltered ? (
            <Empty icon={BellOff} title="No alarm matches these filters" />
          ) : (
            <Empty icon={BellOff} title="No open alarms">
              A new one appears here the moment that it is raised.
            </Empty>
          )
        }
      />
      <AlarmDrawer />
    </>
  );
}
