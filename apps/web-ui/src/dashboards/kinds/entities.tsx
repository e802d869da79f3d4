import { type Key, sourcesOf, type Widget } from '@thornbill/dashboards';
import { Table2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { EntityLink } from '../../entities/entity-link.js';
import { SwitchField } from '../../forms/index.js';
import { useUser } from '../../shell/user.js';
import { exportLatest } from '../data/export.js';
import { isCount } from '../data/keys.js';
import type { Row } from '../data/rows.js';
import { useRows } from '../data/use-rows.js';
import { negated } from '../parts/fields.js';
import { Found } from '../parts/found.js';
import { ColumnFields, RowTable, TableFields, TableFrame, usePaging } from '../parts/table.js';
import type { FormProps, Kind } from './kind.js';

const NAME: Key = { name: 'name', type: 'field' };

export const entities: Kind<'entities'> = {
  label: 'Entity table',
  icon: Table2,
  group: 'Tables',
  size: { w: 6, h: 4 },
  entities: 'many',
  keys: 'many',
  takesClicks: true,
  isFlush: true,
  exportCsv: exportLatest,
  KeyForm: ColumnFields,
  Form,
  View: EntityTable,
};

function Form({ form }: FormProps<'entities'>): ReactNode {
  return (
    <>
      <SwitchField label="Show the names" of={negated(form.at('hidesName'))} />
      <TableFields of={form.as()} />
    </>
  );
}

/** Each user sees those of the entities that they may. */
export function EntityTable({ widget }: { widget: Widget<'entities' | 'unsupported'> }): ReactNode {
  const { isVisitor } = useUser();
  const settings = widget.type === 'entities' ? widget : {};
  const keys = sourcesOf(widget).flatMap((source) => source.keys);
  const paging = usePaging(settings, [NAME, ...keys]);
  const found = useRows(widget, paging.link);
  const hidesName =
    ('hidesName' in widget && widget.hidesName) || keys.some(({ type }) => type === 'field');
  const isLink = !isVisitor && !widget.actions?.some(({ on }) => on === 'click');
  const name = {
    title: 'Name',
    sort: NAME.name,
    cell: (row: Row) => (isLink ? <EntityLink entity={row.entity} name={row.name} /> : row.name),
  };
  return (
    <TableFrame
      widget={settings}
      paging={paging}
      total={found.data?.total}
      pages={found.data?.pages}
    >
      <Found from={found}>
        {({ rows }) => (
          <RowTable
            label="Entities"
            widget={widget}
            rows={rows}
            lead={[!hidesName && name]}
            sorting={paging.sorting}
            isSortable={(key) => !isCount(key) && !key.aggregation}
          />
        )}
      </Found>
    </TableFrame>
  );
}
