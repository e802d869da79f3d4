import { Button, Group, Pagination, Select, Text, TextInput } from '@mantine/core';
import { useDebouncedCallback, useHotkeys } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Search, SearchX } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
import type { Page } from '../api/operations.js';
import { ActionButtons, type Actions } from './bits.js';
import { type Column, DataTable, type TableProps } from './data-table.js';
import { formatNumber } from './format.js';
import { Empty, Loaded } from './states.js';
import { Ago } from './time.js';
import { useUrlState } from './url-state.js';
import { useSelection } from './use-selection.js';

const PAGE_SIZE = 25;
/** The parameters of the address that leave the list's rows the same. */
const VIEW_PARAMS = ['page', 'sort', 'alarm'];

export interface PageLink {
  page: number;
  pageSize: number;
  textSearch: string;
  sortProperty: string;
  sortOrder: 'ASC' | 'DESC';
}

interface Props<Row> extends TableProps<Row> {
  load: (link: PageLink) => Promise<Page<Row>>;
  /** What `load` depends on, beside the address. */
  dependsOn?: unknown;
  empty: ReactNode;
  defaultSort?: string;
  searchable?: boolean;
  filters?: ReactNode;
  buttons?: ReactNode;
  /** What can be done with several rows. Without it, they cannot be selected. */
  bulk?: ((rows: Row[]) => Actions) | false;
  refetchInterval?: number;
}

export const CREATED: Column<{ createdTime: number }> = {
  title: 'Created',
  sort: 'createdTime',
  minor: true,
  cell: ({ createdTime }) => <Ago ts={createdTime} />,
};

/** A list that the server pages, searches and sorts. All of its state is in the address. */
export function PagedList<Row extends { id: { id: string }; createdTime: number }>(
  props: Props<Row>,
): ReactNode {
  const {
    load,
    dependsOn,
    empty,
    defaultSort = '-createdTime',
    searchable = true,
    filters,
    buttons,
    bulk,
    refetchInterval,
    ...table
  } = props;
  const [params, change] = useUrlState();
  const page = Math.max(Math.trunc(Number(params.get('page'))) || 1, 1);
  const sort = params.get('sort') ?? defaultSort;
  const search = params.get('q') ?? '';

  const query = useQuery({
    queryKey: ['list', table.label, location.pathname, params.toString(), dependsOn],
    queryFn: () =>
      load({
        page: page - 1,
        pageSize: PAGE_SIZE,
        textSearch: search.trim(),
        sortProperty: sort.replace('-', ''),
        sortOrder: sort.startsWith('-') ? 'DESC' : 'ASC',
      }),
    placeholderData: keepPreviousData,
    refetchInterval,
  });

  // The last page goes when its last row does.
  const lastPage =
    query.data && !query.isPlaceholderData ? Math.max(query.data.totalPages, 1) : Infinity;
  const turnTo = useEffectEvent((to: number) => change({ page: to > 1 ? to : null }));
  useEffect(() => {
    if (page > lastPage) turnTo(lastPage);
  }, [page, lastPage]);

  const filtering = [...params].filter(([name]) => !VIEW_PARAMS.includes(name));
  const rows = query.data?.data ?? [];
  const selection = useSelection(JSON.stringify([location.pathname, filtering, dependsOn]), rows);
  const picked = selection.rows;
  const elsewhere = picked.filter((row) => !rows.includes(row)).length;
  return (
    <section className="panel">
      {(searchable || filters || buttons || bulk) && (
        <div className="toolbar">
          {bulk && picked.length > 0 ? (
            <>
              <Text size="sm" fw={500} mr="xs">
                {picked.length} selected{elsewhere > 0 && `, ${elsewhere} not on this page`}
              </Text>
              <ActionButtons actions={bulk(picked)} />
              <Button variant="subtle" ml="auto" onClick={() => selection.change([])}>
                Deselect all
              </Button>
            </>
          ) : (
            <>
              {searchable && (
                <SearchBox
                  label={table.label}
                  initial={search}
                  onSearch={(q) => change({ q, page: null })}
                />
              )}
              {filters}
              {buttons && (
                <Group gap="xs" ml="auto">
                  {buttons}
                </Group>
              )}
            </>
          )}
        </div>
      )}
      <Loaded from={query}>
        {({ data, totalElements, totalPages }) => {
          if (data.length === 0)
            return search ? <Empty icon={SearchX} title={`Nothing matches “${search}”`} /> : empty;
          const first = (page - 1) * PAGE_SIZE;
          return (
            <div aria-busy={query.isPlaceholderData}>
              <DataTable
                {...table}
                rows={data}
                keyOf={({ id }) => id.id}
                sorting={{ by: sort, change: (by) => change({ sort: by, page: null }) }}
                selection={bulk ? selection : undefined}
              />
              <footer className="list-foot">
                <Text size="xs" c="dimmed">
                  {formatNumber(first + 1)}–{formatNumber(first + data.length)} of{' '}
                  {formatNumber(totalElements)}
                </Text>
                <Pagination
                  size="sm"
                  total={totalPages}
                  value={page}
                  hideWithOnePage
                  onChange={(to) => change({ page: to > 1 ? to : null })}
                  getControlProps={(control) => ({ 'aria-label': `${control} page` })}
                />
              </footer>
            </div>
          );
        }}
      </Loaded>
    </section>
  );
}

function SearchBox({
  label,
  initial,
  onSearch,
}: {
  label: string;
  initial: string;
  onSearch: (text: string) => void;
}): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const search = useDebouncedCallback(onSearch, 200);
  useHotkeys([['/', () => input.current?.focus()]]);
  // A link may change the search too.
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = initial;
  }, [initial]);
  return (
    <TextInput
      ref={input}
      type="search"
      className="search"
      aria-label={`Search ${label.toLowerCase()}`}
      placeholder="Search"
      leftSection={<Search size={15} />}
      defaultValue={initial}
      onChange={({ target }) => search(target.value)}
    />
  );
}

interface FilterProps {
  /** The parameter in the address. */
  name: string;
  label: string;
  options: readonly { value: string; label: string }[];
  /** What an absent parameter means. Without it, the filter can be cleared. */
  fallback?: string;
}

export function Filter({ name, label, options, fallback }: FilterProps): ReactNode {
  const [params, change] = useUrlState();
  return (
    <Select
      className="filter"
      aria-label={label}
      placeholder={label}
      data={options}
      clearable={fallback === undefined}
      allowDeselect={false}
      value={params.get(name) ?? fallback ?? null}
      onChange={(value) => change({ [name]: value === fallback ? null : value, page: null })}
    />
  );
}
