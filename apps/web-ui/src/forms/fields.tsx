import {
  Autocomplete,
  Button,
  Input,
  MultiSelect,
  type MultiSelectProps,
  PasswordInput,
  Select,
  Switch,
  TagsInput,
  Textarea,
  TextInput,
} from '@mantine/core';
import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '../ui/bits.js';
import { humanize } from '../ui/format.js';
import { Binding, type Bound } from './binding.js';
import { useRefusal, useValidity } from './field-state.js';
import { searchProps } from './search-props.js';

export interface FieldProps {
  label: string;
  description?: ReactNode;
  placeholder?: string | undefined;
  required?: boolean | undefined;
  disabled?: boolean | undefined;
  /** Takes the focus when its dialog opens. */
  first?: boolean;
}

export function inputProps({
  first,
  ...rest
}: FieldProps): Omit<FieldProps, 'first'> & { 'data-autofocus'?: true | undefined } {
  return { ...rest, 'data-autofocus': first || undefined };
}

interface TextProps extends FieldProps {
  of: Bound<string>;
  type?: 'email' | 'url' | 'time' | 'datetime-local';
  autoComplete?: string;
  suggestions?: readonly string[] | undefined;
}

export function TextField({ of, suggestions, ...field }: TextProps): ReactNode {
  const shared = { ...inputProps(field), error: useRefusal(of), value: of.value ?? '' };
  if (suggestions)
    return (
      <Autocomplete
        {...shared}
        // A field that holds a whole suggestion offers the others too.
        filter={
          suggestions.includes(shared.value) ? ({ options }) => options.slice(0, 100) : undefined
        }
        data={[...new Set(suggestions)]}
        limit={100}
        onChange={of.set}
      />
    );
  return <TextInput {...shared} onChange={({ target }) => of.set(target.value)} />;
}

export function LongTextField({
  of,
  code,
  ...field
}: FieldProps & { of: Bound<string>; code?: boolean }): ReactNode {
  return (
    <Textarea
      {...inputProps(field)}
      error={useRefusal(of)}
      autosize
      minRows={2}
      maxRows={14}
      spellCheck={!code}
      classNames={code ? { input: 'mono' } : {}}
      value={of.value ?? ''}
      onChange={({ target }) => of.set(target.value)}
    />
  );
}

export function SecretField({
  of,
  autoComplete = 'new-password',
  ...field
}: FieldProps & { of: Bound<string>; autoComplete?: string }): ReactNode {
  return (
    <PasswordInput
      {...inputProps(field)}
      error={useRefusal(of)}
      autoComplete={autoComplete}
      value={of.value ?? ''}
      onChange={({ target }) => of.set(target.value)}
    />
  );
}

export function SwitchField({
  of,
  label,
  description,
  disabled,
}: FieldProps & { of: Bound<boolean> }): ReactNode {
  return (
    <Switch
      {...{ label, description, disabled }}
      error={useRefusal(of)}
      checked={of.value ?? false}
      onChange={({ target }) => of.set(target.checked)}
    />
  );
}

/** The API's constants, which are shown as words, or a label for each. */
export type Choices<Choice extends string> =
  readonly Choice[] | Readonly<Partial<Record<Choice, string>>>;

export function optionsOf<Choice extends string>(
  choices: Choices<Choice>,
): { value: Choice; label: string }[] {
  const pairs = Array.isArray(choices)
    ? (choices as Choice[]).map((choice) => [choice, humanize(choice)])
    : Object.entries(choices);
  return (pairs as [Choice, string][]).map(([value, label]) => ({ value, label }));
}

interface ChoiceProps<Choice extends string> extends FieldProps {
  of: Bound<Choice>;
  choices: Choices<Choice>;
  onClear?: (() => void) | undefined;
  /** It keeps the form from being sent. The browser does not check `required` on a choice. */
  problem?: string | undefined;
}

export function ChoiceField<Choice extends string>({
  of,
  choices,
  onClear,
  problem,
  ...field
}: ChoiceProps<Choice>): ReactNode {
  const options = optionsOf(choices);
  // What was stored through the API stays visible, even if the form would not offer it.
  if (of.value && !options.some(({ value }) => value === of.value))
    options.push({ value: of.value, label: humanize(of.value) });
  return (
    <Select
      {...inputProps(field)}
      {...((options.length > 12 || problem !== undefined) && searchProps(options, of))}
      ref={useValidity(problem)}
      error={useRefusal(of)}
      data={options}
      allowDeselect={false}
      clearable={onClear !== undefined}
      value={of.value ?? null}
      onChange={(value) => (value === null ? onClear?.() : of.set(value))}
    />
  );
}

/** For a `MultiSelect`. Its input is only the search, so it is required only while nothing is chosen. */
export function multipleProps(field: FieldProps, of: Bound<string[]>): MultiSelectProps {
  const value = of.value ?? [];
  return {
    ...inputProps(field),
    placeholder: value.length === 0 ? field.placeholder : undefined,
    required: field.required && value.length === 0,
    withAsterisk: field.required,
    value,
    onChange: of.set,
  };
}

export function ChoicesField({
  of,
  choices,
  searchable,
  ...field
}: FieldProps & {
  of: Bound<string[]>;
  choices: Choices<string>;
  searchable?: boolean;
}): ReactNode {
  return (
    <MultiSelect
      {...multipleProps(field, of)}
      searchable={searchable}
      error={useRefusal(of)}
      data={optionsOf(choices)}
    />
  );
}

export function TagsField({
  of,
  suggestions = [],
  ...field
}: FieldProps & { of: Bound<string[]>; suggestions?: readonly string[] | undefined }): ReactNode {
  const value = of.value ?? [];
  return (
    <TagsInput
      {...inputProps(field)}
      placeholder={value.length === 0 ? (field.placeholder ?? 'Type, then press Enter') : undefined}
      required={field.required && value.length === 0}
      error={useRefusal(of)}
      withAsterisk={field.required}
      data={[...new Set(suggestions)]}
      limit={100}
      splitChars={[]}
      isDuplicate={(tag, tags) => tags.includes(tag.trim())}
      value={value}
      // Enter trims a new tag, and leaving the field does not.
      onChange={(tags) =>
        of.set(tags.map((tag) => (value.includes(tag) ? tag : tag.trim())).filter(Boolean))
      }
    />
  );
}

/** Fields side by side, for as long as they fit. */
export function Row({ children }: { children: ReactNode }): ReactNode {
  return <div className="field-row">{children}</div>;
}

export function FieldGroup({
  label,
  description,
  children,
}: {
  label: string;
  description?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div role="group" aria-label={label}>
      <Input.Label component="div">{label}</Input.Label>
      {description && <Input.Description>{description}</Input.Description>}
      <div className="field-group">{children}</div>
    </div>
  );
}

interface ListProps<Item> {
  of: Bound<Item[]>;
  /** As in "Add condition" and "Remove condition". */
  noun: string;
  blank: () => NoInfer<Item>;
  /** So many cannot be removed. */
  least?: number | undefined;
  children: (item: Binding<Item>) => ReactNode;
}

export function ListField<Item>({
  of,
  noun,
  blank,
  least = 0,
  children,
}: ListProps<Item>): ReactNode {
  const items = of.value ?? [];
  return (
    <div className="list-field">
      {items.map((item, index) => (
        <div key={index} className="list-item">
          <div className="list-item-fields">
            {children(
              new Binding(
                item,
                (changed) => of.set(items.with(index, changed)),
                of.path && [...of.path, index],
              ),
            )}
          </div>
          <IconButton
            icon={X}
            label={`Remove ${noun}`}
            disabled={items.length <= least}
            onClick={() => of.set(items.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button
        variant="subtle"
        size="compact-sm"
        leftSection={<Plus size={14} />}
        onClick={() => of.set([...items, blank()])}
      >
        Add {noun}
      </Button>
    </div>
  );
}
