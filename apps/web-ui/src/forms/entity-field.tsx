import { CheckIcon, Combobox, InputBase, useCombobox } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type KeyboardEvent, type ReactNode, use, useLayoutEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { idOrNull } from '../api/entities.js';
import type { Path } from '../api/field-problems.js';
import { queryClient } from '../api/queries.js';
import { type NamedType, namesQuery, useEntityName, useEntityNote } from '../entities/names.js';
import { useUrlState } from '../ui/url-state.js';
import type { Bound } from './binding.js';
import { FormContext, useRefusal, useValidity } from './field-state.js';
import { type FieldProps, inputProps } from './fields.js';
import { meantBy } from './typed-choice.js';

interface Props<Type extends NamedType> extends FieldProps {
  type: Type;
  of: {
    value: { id: string } | null | undefined;
    set: (value: { entityType: Type; id: string } | null) => void;
    path?: Path | undefined;
  };
  /** For a toolbar, where the label is the placeholder. */
  asFilter?: boolean;
}

/** The id of the one entity that a typed name means. It asks anew, as the list on screen lags behind. */
async function idMeantBy(type: NamedType, text: string): Promise<string> {
  const found = await queryClient.query(namesQuery(type, text));
  const [only, other] = meantBy(text, found, ({ name }) => name);
  if (!only) throw new Error(`Nothing is named “${text}”.`);
  if (other) throw new Error(`Several match “${text}”. Choose one from the list.`);
  return only.id;
}

/**
 * Picks one entity by searching on the server, so that it does not matter how many there are.
 * Enter, or leaving the field, takes the one that was typed.
 */
export function EntityField<Type extends NamedType>({
  type,
  of,
  asFilter,
  ...field
}: Props<Type>): ReactNode {
  const id = idOrNull(of.value);
  const name = useEntityName(type, id);
  const note = useEntityNote(type, id, name);
  const form = use(FormContext);
  const refusal = useRefusal(of);
  const [typed, setTyped] = useState<{ text: string; problem?: string }>();
  const input = useValidity(typed?.problem);
  const list = useRef<HTMLDivElement>(null);
  const combobox = useCombobox({ onDropdownClose: () => combobox.resetSelectedOption() });

  const text = typed?.text.trim() ?? '';
  const [search] = useDebouncedValue(text, 200);
  const found = useQuery({
    ...namesQuery(type, search),
    placeholderData: keepPreviousData,
    enabled: combobox.dropdownOpened,
  });
  const options = (found.data ?? []).filter((each) =>
    each.name.toLowerCase().includes(text.toLowerCase()),
  );

  // An answer comes later, when the user may have typed on, here or in another field.
  const latest = useRef({ of, typed });
  useLayoutEffect(() => void (latest.current = { of, typed }));

  const pick = (picked: string | null): void => {
    setTyped(undefined);
    combobox.closeDropdown();
    const known = options.find((each) => each.id === picked);
    if (known) queryClient.setQueryData(['name', type, picked], known.name);
    if (picked !== id)
      latest.current.of.set(picked === null ? null : { entityType: type, id: picked });
  };
  const takeTyped = (): void => {
    if (!typed) return;
    if (text === '') return pick(field.required ? id : null);
    if (text === name) return pick(id);
    // A waiting form reads the outcome as soon as this has settled.
    const settle = (outcome: () => void): void => {
      if (latest.current.typed === typed) flushSync(outcome);
    };
    const work = idMeantBy(type, text).then(
      (meant) => settle(() => pick(meant)),
      (error: unknown) => settle(() => setTyped({ ...typed, problem: (error as Error).message })),
    );
    form?.waitFor(work);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') setTyped(undefined);
    if ((event.key !== 'Enter' && event.key !== 'Tab') || event.nativeEvent.isComposing) return;
    const marked = list.current?.querySelector<HTMLElement>('[data-combobox-selected]');
    combobox.resetSelectedOption();
    if (event.key === 'Enter' && (marked || typed)) event.preventDefault();
    if (marked) flushSync(() => marked.click());
    else if (event.key === 'Enter') takeTyped();
  };

  const { label, description, ...rest } = inputProps(field);
  const isClearable = id !== null && !field.required && !field.disabled;
  return (
    <Combobox store={combobox} shadow="md" size="sm" keepMounted={false} onOptionSubmit={pick}>
      <Combobox.Target withExpandedAttribute>
        <InputBase
          {...rest}
          {...(asFilter
            ? { 'aria-label': label, placeholder: label, className: 'filter' }
            : {
                label,
                description: note ? (
                  <>
                    {note}. {description}
                  </>
                ) : (
                  description
                ),
              })}
          ref={input}
          // The open list would cover the problem, and so shows it itself.
          error={typed?.problem ? combobox.dropdownOpened || typed.problem : refusal}
          rightSection={
            isClearable ? (
              <Combobox.ClearButton aria-label="Clear" onClear={() => pick(null)} />
            ) : (
              <Combobox.Chevron size="sm" />
            )
          }
          rightSectionPointerEvents={isClearable ? 'all' : 'none'}
          value={typed?.text ?? (id === null ? '' : (name ?? '…'))}
          onChange={({ target }) => {
            setTyped({ text: target.value });
            combobox.resetSelectedOption();
            combobox.openDropdown();
          }}
          onKeyDown={onKeyDown}
          onClick={() => combobox.openDropdown()}
          onFocus={({ target }) => target.select()}
          onBlur={() => {
            combobox.closeDropdown();
            takeTyped();
          }}
        />
      </Combobox.Target>
      <Combobox.Dropdown onMouseDown={(event) => event.preventDefault()}>
        {typed?.problem && (
          <Combobox.Header role="alert" c="var(--mantine-color-error)" fz="xs">
            {typed.problem}
          </Combobox.Header>
        )}
        <Combobox.Options ref={list} aria-label={label} className="entity-options">
          {options.map((each) => (
            <Combobox.Option key={each.id} value={each.id} active={each.id === id}>
              <span className="wrap">
                {each.name}
                {each.note && <small> {each.note}</small>}
              </span>
              {each.id === id && <CheckIcon size={11} />}
            </Combobox.Option>
          ))}
          {options.length === 0 && (
            <Combobox.Empty>
              {found.error?.message ??
                (found.isFetching || search !== text ? 'Searching…' : 'Nothing found')}
            </Combobox.Empty>
          )}
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  );
}

/** For where a bare id is stored. */
export function byId(of: Bound<string | null>): {
  value: { id: string } | null;
  set: (entity: { id: string } | null) => void;
  path: Path | undefined;
} {
  return {
    value: of.value ? { id: of.value } : null,
    set: (entity) => of.set(entity?.id ?? null),
    path: of.path,
  };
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
