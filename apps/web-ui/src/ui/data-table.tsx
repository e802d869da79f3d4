import { Checkbox, UnstyledButton, VisuallyHidden } from '@mantine/core';
import { ArrowDown, ArrowUp } from 'lucide-react';
import type { CSSProperties, MouseEvent, ReactNode } from 'react';
import { Link } from 'wouter';
import { mayGoTo, navigate } from '../shell/leave-guard.js';
import { ActionMenu, type Actions } from './bits.js';
import { Blank } from './time.js';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** The property by which the server sorts it. */
  sort?: string;
  /** Left out where the table is narrow. */
  minor?: boolean;
  numeric?: boolean;
  style?: (row: Row) => CSSProperties | undefined;
}

export interface TableProps<Row> {
  label: string;
  columns: readonly (Column<Row> | false)[];
  /** A row leads to a page, or opens something. Its first cell is the link or the button. */
  href?: ((row: Row) => string) | undefined;
  onOpen?: ((row: Row) => void) | undefined;
  actions?: ((row: Row) => Actions) | undefined;
  /** Stands before the menu of actions. */
  rowButtons?: ((row: Row) => ReactNode) | undefined;
}

interface Props<Row> extends TableProps<Row> {
  rows: readonly Row[];
  keyOf: (row: Row) => string;
  currentKey?: string | undefined;
  /** `name` ascends, and `-name` descends. */
  sorting?: { by: string; change: (by: string) => void };
  selection?: { keys: readonly string[]; change: (keys: string[]) => void } | undefined;
}

export function DataTable<Row>(props: Props<Row>): ReactNode {
  const { label, rows, keyOf, currentKey, href, onOpen, actions, rowButtons, sorting, selection } =
    props;
  const columns = props.columns.filter((column) => column !== false);
  const picked = rows.filter((row) => selection?.keys.includes(keyOf(row)));

  const open = (row: Row, { target, currentTarget }: MouseEvent): void => {
    const isOnRow =
      target instanceof Element &&
      currentTarget.contains(target) &&
      !target.closest('a, button, [data-control]');
    if (!isOnRow || getSelection()?.type === 'Range') return;
    if (href && mayGoTo(href(row))) navigate(href(row));
    onOpen?.(row);
  };
  const lead = (row: Row, content: ReactNode): ReactNode => {
    if (href)
      return (
        <Link href={href(row)} className="row-lead">
          {content}
        </Link>
      );
    return onOpen ? (
      <UnstyledButton className="row-lead" onClick={() => onOpen(row)}>
        {content}
      </UnstyledButton>
    ) : (
      content
    );
  };

  return (
    <div className="table-frame">
      <table className="table" aria-label={label} data-opens={Boolean(href ?? onOpen) || undefined}>
        <thead>
          <tr>
            {selection && (
              <th data-control>
                <Checkbox
                  size="xs"
                  aria-label="Select all on this page"
                  checked={picked.length === rows.length}
                  indeterminate={picked.length > 0 && picked.length < rows.length}
                  onChange={() => {
                    const here = rows.map(keyOf);
                    const elsewhere = selection.keys.filter((key) => !here.includes(key));
                    selection.change(picked.length > 0 ? elsewhere : [...elsewhere, ...here]);
                  }}
                />
              </th>
            )}
            {columns.map((column, index) => (
              <Heading key={index} column={column} sorting={sorting} />
            ))}
            {(actions ?? rowButtons) && (
              <th data-control>
                <VisuallyHidden>Actions</VisuallyHidden>
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => {
            const key = keyOf(row);
            return (
              <tr
                key={key}
                onClick={(event) => open(row, event)}
                data-current={key === currentKey || picked.includes(row) || undefined}
              >
                {selection && (
                  <td data-control>
                    <Checkbox
                      size="xs"
                      aria-label="Select"
                      checked={picked.includes(row)}
                      onChange={({ target }) =>
                        selection.change(
                          target.checked
                            ? [...selection.keys, key]
                            : selection.keys.filter((each) => each !== key),
                        )
                      }
                    />
                  </td>
                )}
                {columns.map(({ cell, style, minor, numeric }, index) => {
                  const content = cell(row) || <Blank />;
                  return (
                    <td
                      key={index}
                      style={style?.(row)}
                      data-minor={minor}
                      data-numeric={numeric || undefined}
                    >
                      {index === 0 ? lead(row, content) : content}
                    </td>
                  );
                })}
                {(actions ?? rowButtons) && (
                  <td data-control>
                    <span className="row-controls">
                      {rowButtons?.(row)}
                      {actions && <ActionMenu label="Actions" actions={actions(row)} />}
                    </span>
                  </td>
                )}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}

function Heading<Row>({
  column,
  sorting,
}: {
  column: Column<Row>;
  sorting: Props<Row>['sorting'];
}): ReactNode {
  const { title, sort, minor, numeric } = column;
  if (!sort || !sorting)
    return (
      <th data-minor={minor} data-numeric={numeric || undefined}>
        {title}
      </th>
    );
  const order = ({ [sort]: 'ascending', [`-${sort}`]: 'descending' } as const)[sorting.by];
  return (
    <th data-minor={minor} data-numeric={numeric || undefined} aria-sort={order}>
      <UnstyledButton onClick={() => sorting.change(order === 'ascending' ? `-${sort}` : sort)}>
        {title}
        {order === 'ascending' && <ArrowUp size={13} />}
        {order === 'descending' && <ArrowDown size={13} />}
      </UnstyledButton>
    </th>
  );
}
