// What a viewer may change: the state, the entities of aliases, filters and the time window.
import { Anchor, Breadcrumbs, Button, Select } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQueries, useQuery } from '@tanstack/react-query';
import { type Alias, type Filter, sourcesOf, stateOf, widgetsIn } from '@thornbill/dashboards';
import { ListFilter } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { FormDialog } from '../../forms/index.js';
import { openDialog } from '../../ui/index.js';
import { filterOfAlias, namesQuery, only } from '../data/selection.js';
import { KeyFilterFields } from '../editor/key-filter-fields.js';
import { usesTime } from '../kinds/registry.js';
import { entityOf, type Step } from './trail.js';
import type { Address } from './use-address.js';
import { WindowPicker } from './window-picker.js';

const LISTED = 30;
const ENTITY_NAME = /\$\{(?:([^:{}]+):)?entity(Name|Label)\}/g;

export function Toolbar({ address }: { address: Address }): ReactNode {
  const { dashboard, state, window } = address.view;
  const widgets = widgetsIn(dashboard, state);
  const sources = widgets.flatMap(sourcesOf);
  return (
    <>
      {dashboard.aliases
        .filter(({ id, single }) => single && sources.some(({ alias }) => alias === id))
        .map((alias) => (
          <AliasPicker key={alias.id} alias={alias} address={address} />
        ))}
      {dashboard.filters
        .filter(({ id, editable }) => editable && sources.some(({ filter }) => filter === id))
        .map((filter) => (
          <FilterButton key={filter.id} filter={filter} address={address} />
        ))}
      {widgets.some(
        (widget) => widget.type === 'state-view' || (!widget.range && usesTime(widget)),
      ) && <WindowPicker window={window} onChange={address.setWindow} />}
    </>
  );
}

/** It shows only where there is a choice. */
function AliasPicker({
  alias,
  address: { view, choose },
}: {
  alias: Alias;
  address: Address;
}): ReactNode {
  const entityFilter = filterOfAlias(alias, view.step);
  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(typed.trim(), 200);
  const chosen = view.choices[alias.id];
  const all = useQuery(namesQuery({ entityFilter }, 1)).data;
  const current = useQuery(namesQuery({ entityFilter: chosen ? only(chosen) : entityFilter }, 1))
    .data?.found[0];
  const listed = useQuery({
    ...namesQuery({ entityFilter }, LISTED, search === current?.name ? '' : search),
    placeholderData: keepPreviousData,
    enabled: (all?.total ?? 0) > 1,
  }).data?.found;
  if ((all?.total ?? 0) < 2 && !chosen) return null;
  const options = new Map(
    [...(listed ?? []), ...(current ? [current] : [])].map((each) => [each.entity.id, each]),
  );
  return (
    <Select
      aria-label={alias.name}
      placeholder={alias.name}
      searchable
      allowDeselect={false}
      onSearchChange={setTyped}
      data={[...options].map(([value, { name }]) => ({ value, label: name }))}
      value={current?.entity.id ?? null}
      onChange={(id) => {
        const picked = options.get(id ?? '');
        if (picked) choose(alias.id, picked.entity);
      }}
    />
  );
}

function FilterButton({ filter, address }: { filter: Filter; address: Address }): ReactNode {
  const dialog = (
    <FormDialog
      title={filter.name}
      verb="Apply"
      size="xl"
      initial={filter.keyFilters}
      save={(keyFilters) => address.setFilter(filter.id, keyFilters)}
    >
      {(form) => <KeyFilterFields of={form} />}
    </FormDialog>
  );
  return (
    <Button
      variant="default"
      leftSection={<ListFilter size={15} />}
      onClick={() => openDialog(dialog)}
    >
      {filter.name}
    </Button>
  );
}

/** A link may start anywhere, so the first state always leads the way. */
export function Crumbs({ address: { view, trail, goTo } }: { address: Address }): ReactNode {
  const { dashboard } = view;
  const first = stateOf(dashboard);
  const steps: Step[] =
    stateOf(dashboard, trail[0]?.id) === first ? [...trail] : [{ params: {} }, ...trail];
  if (steps.length < 2) return null;
  return (
    <nav aria-label="States">
      <Breadcrumbs separatorMargin={6} fz="sm" className="crumbs">
        {steps.map((step, index) => {
          const { id, name } = stateOf(dashboard, step.id);
          const text = (
            <StateName template={name || (id === first.id ? 'Start' : id)} step={step} />
          );
          return index === steps.length - 1 ? (
            <span key={index} aria-current="page">
              {text}
            </span>
          ) : (
            <Anchor
              key={index}
              component="button"
              inherit
              onClick={() => goTo(steps.slice(0, index + 1))}
            >
              {text}
            </Anchor>
          );
        })}
      </Breadcrumbs>
    </nav>
  );
}

/** Names are looked up, and not taken from the address, where anybody could have written them. */
function StateName({ template, step }: { template: string; step: Step }): ReactNode {
  const parameters = [
    ...new Set([...template.matchAll(ENTITY_NAME)].map(([, parameter]) => parameter)),
  ];
  const found = useQueries({
    queries: parameters.map((parameter) => {
      const entity = entityOf(step, parameter);
      return namesQuery({ entityFilter: entity && only(entity) }, 1);
    }),
  });
  return template.replace(ENTITY_NAME, (_, parameter: string | undefined, part) => {
    const named = found[parameters.indexOf(parameter)]?.data?.found[0];
    return (part === 'Label' ? named?.label : named?.name) ?? '…';
  });
}
