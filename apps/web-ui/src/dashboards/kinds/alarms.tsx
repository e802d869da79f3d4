import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { BellOff, BellRing } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  ALARM_REFRESH_MS,
  alarmActions,
  SeverityTag,
  useAlarmRefresh,
} from '../../alarms/alarms.js';
import { SwitchField } from '../../forms/index.js';
import { useUser } from '../../shell/user.js';
import { Empty, Loaded, parseOrText, useUrlState } from '../../ui/index.js';
import { alarmKeysOf, type AlarmRow, listSortOf, readAlarms } from '../data/alarms.js';
import { exportAlarms } from '../data/export.js';
import { type Selection, useSelections } from '../data/selection.js';
import { useTransformed } from '../data/use-rows.js';
import { shieldMarkup } from '../html/shield.js';
import { AlarmCriteriaFields } from '../parts/alarm-fields.js';
import { negated } from '../parts/fields.js';
import { Nothing } from '../parts/found.js';
import { ColumnFields, RowTable, TableFields, TableFrame, usePaging } from '../parts/table.js';
import { useWindow } from '../view/view.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

const QUERY = 'alarms of a widget';

export const alarms: Kind<'alarms'> = {
  label: 'Alarm table',
  icon: BellRing,
  group: 'Tables',
  size: { w: 6, h: 4 },
  entities: 'optional',
  keys: 'many',
  usesTime: ({ inTimeWindow }) => inTimeWindow,
  takesClicks: true,
  isFlush: true,
  exportCsv: exportAlarms,
  KeyForm: ColumnFields,
  Form,
  View,
};

function Form({ form }: FormProps<'alarms'>): ReactNode {
  return (
    <>
      <AlarmCriteriaFields of={form.as()} />
      <SwitchField label="Only those raised in the time window" of={form.at('inTimeWindow')} />
      <SwitchField label="Offer to acknowledge and clear" of={negated(form.at('readOnly'))} />
      <TableFields of={form.as()} />
    </>
  );
}

function View({ widget }: ViewProps<'alarms'>): ReactNode {
  return (
    <Loaded from={useSelections(widget)}>
      {([selection = {}]) =>
        selection.lack ? (
          <Nothing of={selection} />
        ) : (
          <Table key={JSON.stringify(selection)} {...{ widget, selection }} />
        )
      }
    </Loaded>
  );
}

function Table({ widget, selection }: ViewProps<'alarms'> & { selection: Selection }): ReactNode {
  const { canOperate, isVisitor } = useUser();
  const [, change] = useUrlState();
  const { range } = useWindow(widget);
  const paging = usePaging(
    { ...widget, sortBy: widget.sortBy ?? '-createdTime' },
    alarmKeysOf(widget),
  );
  const found = useQuery({
    queryKey: [QUERY, widget.id, widget, selection, widget.inTimeWindow && range, paging.link],
    queryFn: () => readAlarms(widget, selection, range, paging.link),
    refetchInterval: ALARM_REFRESH_MS,
    placeholderData: keepPreviousData,
  });
  useAlarmRefresh(QUERY, widget.id);
  const rows = useTransformed(found.data?.data ?? []);
  const isOpenOnly = (widget.statuses ?? ['ACTIVE']).join() === 'ACTIVE';
  return (
    <TableFrame widget={widget} paging={paging} total={found.data?.totalElements}>
      <Loaded from={found}>
        {() =>
          rows.length === 0 ? (
            <Empty icon={BellOff} title={isOpenOnly ? 'No open alarms' : 'No alarms'} />
          ) : (
            <RowTable<AlarmRow>
              label="Alarms"
              widget={widget}
              rows={rows}
              sorting={paging.sorting}
              isSortable={({ name }) =>
                selection.entityFilter !== undefined || listSortOf(name) !== undefined
              }
              draw={({ key }, { alarm }) =>
                key.type === 'alarm' && key.name === 'severity' && !key.transform ? (
                  <SeverityTag severity={alarm.severity} />
                ) : undefined
              }
              membersOfRow={({ alarm }) => ({
                alarm: parseOrText(shieldMarkup(JSON.stringify(alarm))),
              })}
              onOpen={isVisitor ? undefined : ({ id }) => change({ alarm: id })}
              actions={
                canOperate && !widget.readOnly ? ({ alarm }) => alarmActions([alarm]) : undefined
              }
            />
          )
        }
      </Loaded>
    </TableFrame>
  );
}
