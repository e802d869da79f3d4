import { Select } from '@mantine/core';
import { History, TableProperties } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { noteOf } from '../../charts/chart.js';
import { SwitchField } from '../../forms/index.js';
import { Empty, Loaded, Time } from '../../ui/index.js';
import { exportHistory } from '../data/export.js';
import type { Row } from '../data/rows.js';
import { type Line, useHistory } from '../data/use-history.js';
import type { Rows } from '../data/use-rows.js';
import { negated } from '../parts/fields.js';
import { cutNoteOf, Found } from '../parts/found.js';
import { seriesKeysOf, useEntitiesOverTime } from '../parts/over-time.js';
import { ColumnFields, RowTable, TableFields, TableFrame, usePaging } from '../parts/table.js';
import { useWindow } from '../view/view.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

const MAX_ENTITIES = 1000;
const TIME = 'time';

interface Moment extends Row {
  readonly ts: number;
}

export const seriesTable: Kind<'series-table'> = {
  label: 'Time series table',
  icon: TableProperties,
  group: 'Tables',
  size: { w: 6, h: 4 },
  entities: 'many',
  keys: 'many',
  usesTime: () => true,
  takesClicks: true,
  isFlush: true,
  exportCsv: exportHistory,
  KeyForm: ColumnFields,
  Form,
  View,
};

function Form({ form }: FormProps<'series-table'>): ReactNode {
  return (
    <>
      <SwitchField label="Show the times" of={negated(form.at('hidesTime'))} />
      <TableFields of={form.as()} />
    </>
  );
}

function View({ widget }: ViewProps<'series-table'>): ReactNode {
  return (
    <Found from={useEntitiesOverTime(widget, MAX_ENTITIES)}>
      {(found, first) => <Table {...{ widget, found, first }} />}
    </Found>
  );
}

/** A row for each time, newest first. The entity's other keys stand in each. */
function momentsOf(row: Row, lines: readonly Line[]): Moment[] {
  const texts = lines.map(({ samples }) => new Map(samples));
  const times = new Set(lines.flatMap(({ samples }) => samples.map(([ts]) => ts)));
  return [...times]
    .sort((a, b) => b - a)
    .map((ts) => ({
      ...row,
      id: String(ts),
      ts,
      cells: [
        ...lines.map(({ key }, index) => ({ key, ts, text: texts[index]?.get(ts) })),
        ...row.cells,
      ],
    }));
}

/** It shows one entity at a time. */
function Table({
  widget,
  found,
  first,
}: ViewProps<'series-table'> & { found: Rows; first: Row }): ReactNode {
  const [chosenId, choose] = useState<string | null>(null);
  const row = found.rows.find(({ id }) => id === chosenId) ?? first;
  const paging = usePaging({ ...widget, sortBy: widget.sortBy ?? `-${TIME}` }, []);
  const window = useWindow(widget);
  // Averages would leave out what is no number.
  const aggregation = window.aggregation === 'AUTO' ? 'NONE' : window.aggregation;
  const wanted = seriesKeysOf(widget, row).map((key) => ({ row, key }));
  const history = useHistory({ ...widget, aggregation }, wanted, { buckets: 360, isExact: true });

  const { page, pageSize, textSearch } = paging.link;
  const holds = ({ cells }: Moment): boolean =>
    cells.some(({ text }) => text?.toLowerCase().includes(textSearch.toLowerCase()));
  const moments = history.data && momentsOf(row, history.data.lines).filter(holds);
  if (paging.sorting.by === TIME) moments?.reverse();
  const cut = [cutNoteOf(found), history.data && noteOf(history.data)].filter(Boolean).join(' · ');
  const note = (found.rows.length > 1 || cut) && (
    <>
      {found.rows.length > 1 && (
        <Select
          size="xs"
          aria-label="Entity"
          searchable={found.rows.length > 12}
          limit={100}
          allowDeselect={false}
          data={found.rows.map(({ id, label }) => ({ value: id, label }))}
          value={row.id}
          onChange={choose}
        />
      )}
      {cut && <span className="subline">{cut}</span>}
    </>
  );
  return (
    <TableFrame widget={widget} paging={paging} total={moments?.length} note={note}>
      <Loaded from={{ ...history, data: moments }}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={History} title="No readings in this range" />
          ) : (
            <RowTable
              label="Readings"
              widget={widget}
              rows={all.slice(page * pageSize, (page + 1) * pageSize)}
              lead={[
                !widget.hidesTime && {
                  title: 'Time',
                  sort: TIME,
                  cell: ({ ts }) => <Time isShort ts={ts} />,
                },
              ]}
              sorting={paging.sorting}
              membersOfRow={({ ts }) => ({ Timestamp: ts })}
            />
          )
        }
      </Loaded>
    </TableFrame>
  );
}
