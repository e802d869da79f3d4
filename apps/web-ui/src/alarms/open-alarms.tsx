import { useQuery } from '@tanstack/react-query';
import { BellOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { DataTable, Empty, Loaded, useUrlState } from '../ui/index.js';
import { ALARM_COLUMNS, ALARM_REFRESH_MS, useAlarmRefresh } from './alarms.js';

/** The newest alarms that are not cleared. The page that holds it renders an `AlarmDrawer`. */
export function OpenAlarms({ count }: { count: number }): ReactNode {
  const [, change] = useUrlState();
  const link = {
    page: 0,
    pageSize: count,
    sortProperty: 'createdTime',
    sortOrder: 'DESC',
    statusList: 'ACTIVE',
  };
  const alarms = useQuery({
    queryKey: ['open alarms', link],
    queryFn: () => api.page('/api/v2/alarms', link),
    refetchInterval: ALARM_REFRESH_MS,
  });
  useAlarmRefresh('open alarms');
  const { typeAndSource, severity, status, raised } = ALARM_COLUMNS;
  return (
    <Loaded from={alarms}>
      {({ data }) =>
        data.length === 0 ? (
          <Empty icon={BellOff} title="No open alarms" />
        ) : (
          <DataTable
            label="Open alarms"
            rows={data}
            keyOf={({ id }) => id.id}
            columns={[typeAndSource, severity, status, { ...raised, numeric: true }]}
            onOpen={({ id }) => change({ alarm: id.id })}
          />
        )
      }
    </Loaded>
  );
}
