// What the tables share: paging, searching, sorting, and cells that their owner's functions draw.
import { Button, Pagination, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { type Key, membersOf, type Widget } from '@thornbill/dashboards';
import { Search } from 'lucide-react';
import { type CSSProperties, type ReactNode, useState } from 'react';
import {
  type Binding,
  NumberField,
  Row as FieldRow,
  SwitchField,
  TextField,
} from '../../forms/index.js';
import {
  type Column,
  DataTable,
  formatNumber,
  numberOf,
  type TableProps,
  Time,
} from '../../ui/index.js';
import { useScheme } from '../../ui/scheme.js';
import { isTime } from '../data/alarms.js';
import { columnOf, isShown, labelOf, queryKeyOf } from '../data/keys.js';
import { argumentOf, type Cell, dataOf, type Row, textWithUnit } from '../data/rows.js';
import type { Link } from '../data/use-rows.js';
import { cellStyleOf } from '../html/cell-style.js';
import { RichText } from '../html/rich-text.js';
import { useFunctions } from '../sandbox/functions.js';
import type { Arguments } from '../sandbox/sandbox.js';
import { useView } from '../view/view.js';
import { FunctionField, orNone } from './fields.js';

type Table = Widget<'entities' | 'series-table' | 'alarms' | 'unsupported'>;
type Settings = Pick<Widget<'entities'>, 'pageSize' | 'searchable' | 'sortBy' | 'rowStyle'>;

const PAGE_SIZE = 20;

export interface Paging {
  readonly link: Required<Pick<Link, 'page' | 'pageSize' | 'textSearch'>> & Link;
  readonly search: { text: string; change: (text: string) => void };
  readonly sorting: { by: string; change: (by: string) => void };
  readonly turnTo: (page: number) => void;
}

export function usePaging(
  { pageSize = PAGE_SIZE, sortBy = '' }: Settings,
  keys: readonly Key[],
): Paging {
  const [page, turnTo] = useState(0);
  const [text, setText] = useState('');
  const [by, setBy] = useState(sortBy);
  const [textSearch] = useDebouncedValue(text.trim(), 250);
  const descends = by.startsWith('-');
  const sorted = keys.find(({ name }) => name === by.slice(descends ? 1 : 0));
  const fromStart =
    (set: (value: string) => void) =>
    (value: string): void => {
      set(value);
      turnTo(0);
    };
  return {
    link: {
      page,
      pageSize,
      textSearch,
      sortOrder: sorted && { key: queryKeyOf(sorted), direction: descends ? 'DESC' : 'ASC' },
    },
    search: { text, change: fromStart(setText) },
    sorting: { by, change: fromStart(setBy) },
    turnTo,
  };
}

/** Stays in place while a page loads, so that the search keeps the focus. */
export function TableFrame({
  widget,
  paging: { link, search, turnTo },
  total,
  pages = Math.ceil((total ?? 0) / link.pageSize),
  note,
  children,
}: {
  widget: Settings;
  paging: Paging;
  total: number | undefined;
  pages?: number | undefined;
  note?: ReactNode;
  children: ReactNode;
}): ReactNode {
  // The last page may have lost its rows.
  if (total !== undefined && link.page > 0 && link.page >= pages)
    queueMicrotask(() => turnTo(Math.max(pages - 1, 0)));
  const isLong = pages > 1 || link.page > 0;
  return (
    <>
      <div className="widget-table">{children}</div>
      {(isLong || widget.searchable || note) && (
        <footer className="widget-foot">
          {widget.searchable && (
            <TextInput
              size="xs"
              aria-label="Search"
              placeholder="Search"
              leftSection={<Search size={13} />}
              value={search.text}
              onChange={({ target }) => search.change(target.value)}
            />
          )}
          {note}
          {isLong && total !== undefined && (
            <>
              <span className="subline">{formatNumber(total)} in all</span>
              <Pagination
                size="xs"
                siblings={0}
                withControls={false}
                total={pages}
                value={link.page + 1}
                onChange={(to) => turnTo(to - 1)}
              />
            </>
          )}
        </footer>
      )}
    </>
  );
}

interface Props<Each extends Row> extends Pick<TableProps<Each>, 'label' | 'onOpen' | 'actions'> {
  widget: Table;
  rows: readonly Each[];
  /** Columns that stand before those of the keys. */
  lead?: readonly (Column<Each> | false)[];
  sorting?: Paging['sorting'];
  isSortable?: (key: Key) => boolean;
  /** Draws a value better than as text. */
  draw?: (cell: Cell, row: Each) => ReactNode;
  /** More members of a function's row. */
  membersOfRow?: (row: Each) => Arguments;
}

/** A column for each key. */
export function RowTable<Each extends Row>(props: Props<Each>): ReactNode {
  const { widget, rows, lead = [], sorting, isSortable, draw, membersOfRow, ...table } = props;
  const [functions, scheme, view] = [useFunctions(), useScheme(), useView()];
  const argumentsOf = (row: Each): Arguments => {
    const data = { ...membersOfRow?.(row), ...dataOf(row) };
    return { entity: data, rowData: data, alarm: membersOf(data.alarm ?? data) };
  };
  const rowStyle = 'rowStyle' in widget ? widget.rowStyle : undefined;
  const rowStyles = functions.each('rows', rowStyle, () =>
    rows.map((row) => [row.id, argumentsOf(row)]),
  );

  const keys = new Map(
    rows.flatMap(({ cells }) =>
      cells.flatMap(({ key }) => (isShown(key) ? [[columnOf(key), key] as const] : [])),
    ),
  );
  const columns = [...keys].map(([name, key]): Column<Each> => {
    const cellIn = (row: Each): Cell =>
      row.cells.find((cell) => columnOf(cell.key) === name) ?? { key };
    const calls = (): [string, Arguments][] =>
      rows.map((row) => [row.id, { value: argumentOf(cellIn(row).text), ...argumentsOf(row) }]);
    const contents = functions.each(`content ${name}`, key.content, calls);
    const styles = functions.each(`style ${name}`, key.style, calls);
    const texts = rows.flatMap((row) => cellIn(row).text ?? []);
    return {
      title: labelOf(key, rows.length === 1 ? rows[0] : undefined) || key.name,
      sort: isSortable?.(key) ? key.name : undefined,
      numeric:
        !key.content &&
        !isTime(key) &&
        texts.length > 0 &&
        texts.every((text) => /\d/.test(text) && numberOf(text) !== undefined),
      style: (row) => styleOf(row, styles?.get(row.id)),
      cell(row) {
        const cell = cellIn(row);
        if (key.content && !contents) return undefined;
        const content = contents?.has(row.id) ? (contents.get(row.id) ?? '') : cell.html;
        if (content !== undefined)
          return (
            content !== '' && (
              <RichText text={typeof content === 'string' ? content : JSON.stringify(content)} />
            )
          );
        if (isTime(key) && !key.transform) return <Time isShort ts={numberOf(cell.text)} />;
        return draw?.(cell, row) ?? textWithUnit(cell);
      },
    };
  });
  function styleOf(row: Each, own?: unknown): CSSProperties | undefined {
    const [ofRow, ofCell] = [rowStyles?.get(row.id), own].map(membersOf);
    return (rowStyle ?? own) ? cellStyleOf({ ...ofRow, ...ofCell }, scheme) : undefined;
  }

  const click = widget.actions?.find(({ on }) => on === 'click');
  const buttons = widget.actions?.filter(({ on }) => on === 'button') ?? [];
  const rowButtons = (row: Each): ReactNode =>
    buttons.map((action, index) => (
      <Button
        key={index}
        variant="subtle"
        size="compact-xs"
        onClick={() => view.run(action, row.entity)}
      >
        {action.label || 'Open'}
      </Button>
    ));
  return (
    <DataTable
      {...table}
      rows={rows}
      keyOf={({ id }) => id}
      columns={[
        ...lead.map((column) => column && { ...column, style: (row: Each) => styleOf(row) }),
        ...columns,
      ]}
      sorting={sorting}
      onOpen={click ? (row) => view.run(click, row.entity) : table.onOpen}
      rowButtons={buttons.length > 0 ? rowButtons : undefined}
    />
  );
}

export function TableFields({ of }: { of: Binding<Settings> }): ReactNode {
  return (
    <>
      <FieldRow>
        <NumberField
          label="Rows on a page"
          placeholder={String(PAGE_SIZE)}
          integer
          min={1}
          max={1000}
          of={of.at('pageSize')}
        />
        <TextField
          label="Sorted by"
          description="A key. With - in front, it descends."
          of={orNone(of.at('sortBy'))}
        />
      </FieldRow>
      <SwitchField label="Offer a search" of={of.at('searchable')} />
      <FunctionField
        label="Style of a row"
        parameters="(entity) returns CSS properties"
        of={of.at('rowStyle')}
      />
    </>
  );
}

export function ColumnFields({ of }: { of: Binding<Key> }): ReactNode {
  return (
    <>
      <FunctionField
        label="Content"
        parameters="(value, entity) returns text or HTML"
        of={of.at('content')}
      />
      <FunctionField
        label="Style"
        parameters="(value, entity) returns CSS properties"
        of={of.at('style')}
      />
    </>
  );
}
