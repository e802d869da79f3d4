import { Select } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { idOrNull } from '../api/entities.js';
import { findByName, type NamedType, useEntityName } from '../entities/names.js';
import { useUrlState } from '../ui/url-state.js';
import type { Bound } from './binding.js';
import { type FieldProps, inputProps } from './fields.js';

interface Props<Type extends NamedType> extends FieldProps {
  type: Type;
  of: {
    value: { id: string } | null | undefined;
    set: (value: { entityType: Type; id: string } | null) => void;
  };
  /** For a toolbar, where the label is the placeholder. */
  asFilter?: boolean;
}

/** Picks one entity by searching on the server, so that it does not matter how many there are. */
export function EntityField<Type extends NamedType>({
  type,
  of,
  asFilter,
  ...field
}: Props<Type>): ReactNode {
  const id = idOrNull(of.value);
  const name = useEntityName(type, id);
  const [typed, setTyped] = useState('');
  const [isOpen, setOpen] = useState(false);
  const [search] = useDebouncedValue(typed === name ? '' : typed, 200);
  const found = useQuery({
    queryKey: ['names', type, search],
    queryFn: () => findByName(type, search),
    placeholderData: keepPreviousData,
    enabled: isOpen,
  });

  const options = (found.data ?? []).map((each) => ({ value: each.id, label: each.name }));
  if (id !== null && !options.some(({ value }) => value === id))
    options.unshift({ value: id, label: name ?? '…' });
  const { label, ...rest } = inputProps(field);
  return (
    <Select
      {...rest}
      {...(asFilter ? { 'aria-label': label, placeholder: label, className: 'filter' } : { label })}
      searchable
      selectFirstOptionOnChange
      clearable={!field.required}
      allowDeselect={false}
      data={options}
      filter={({ options: all }) => all}
      nothingFoundMessage={
        found.error?.message ?? (found.isFetching ? 'Searching…' : 'Nothing found')
      }
      value={id}
      onSearchChange={setTyped}
      onDropdownOpen={() => setOpen(true)}
      onDropdownClose={() => setOpen(false)}
      onChange={(picked) => of.set(picked === null ? null : { entityType: type, id: picked })}
    />
  );
}

/** For where a bare id is stored. */
export function byId(of: Bound<string | null>): {
  value: { id: string } | null;
  set: (entity: { id: string } | null) => void;
} {
  return { value: of.value ? { id: of.value } : null, set: (entity) => of.set(entity?.id ?? null) };
}

/** A list's filter, kept in the address under `name`. */
export function EntityFilter({
  name,
  label,
  type,
}: {
  name: string;
  label: string;
  type: NamedType;
}): ReactNode {
  const [params, change] = useUrlState();
  return (
    <EntityField
      asFilter
      label={label}
      type={type}
      of={byId({ value: params.get(name), set: (id) => change({ [name]: id, page: null }) })}
    />
  );
}
