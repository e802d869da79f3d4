// A form's field for one value. It edits the value's text, as the server writes that.
import { TextInput } from '@mantine/core';
import type { Input } from '@thornbill/dashboards';
import type { ReactNode } from 'react';
import {
  type Bound,
  checkedJson,
  ChoiceField,
  LongTextField,
  NumberField,
  readNumber,
  readNumberAsJson,
  SwitchField,
  TextField,
} from '../../forms/index.js';
import { ImageField } from '../../images/image-field.js';
import { isBoolean, isPrintedNumber, numberOf, parseOrText, toLocalInput } from '../../ui/index.js';
import type { Cell } from '../data/rows.js';
import { callFunction } from '../sandbox/sandbox.js';
import { ColorField } from './fields.js';

/** The parts of `2027-01-04T13:00` that each has. Their value is in milliseconds. */
const TIMES = {
  date: { type: 'date', part: [0, 10] },
  dateTime: { type: 'datetime-local', part: [0, 16] },
  time: { type: 'time', part: [11, 16] },
} as const;

/** A `long` is typed as text, since a number would lose the last digits of 64 bits. */
type Entry = Omit<Input, 'type'> & { type: Input['type'] | 'long' };

function typeOfValue(text: string): Input['type'] {
  if (isBoolean(text)) return 'boolean';
  if (isPrintedNumber(text)) return 'number';
  return /^[[{]/.test(text) && typeof parseOrText(text) === 'object' ? 'json' : 'text';
}

/** A key that does not say how it is entered keeps the type of its value. */
export function inputOf({ key, text = '' }: Cell): Entry {
  const input = key.input ?? { type: typeOfValue(text) };
  const isLong = /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text));
  return isLong && ['number', 'integer'].includes(input.type) ? { ...input, type: 'long' } : input;
}

function longOf(label: string, text: string, { min, max }: Entry): string {
  const { value, problem } = readNumberAsJson(text);
  const wrong = problem ?? readNumber(String(Number(value)), { min, max }).problem;
  if (value === undefined || wrong !== undefined) throw new Error(`${label}: ${wrong ?? ''}`);
  return value;
}

export async function jsonOf(cell: Cell, text: string): Promise<string> {
  const input = inputOf(cell);
  const { type, convert } = input;
  const label = cell.key.label ?? cell.key.name;
  const isText =
    type === 'choice'
      ? !isBoolean(text) && !isPrintedNumber(text)
      : ['text', 'color', 'image'].includes(type);
  const json = isText
    ? JSON.stringify(text)
    : checkedJson(label, type === 'long' ? longOf(label, text, input) : text);
  if (!convert) return json;
  return JSON.stringify((await callFunction(convert, { value: JSON.parse(json) })) ?? null);
}

export function InputField({
  input: { type, required, min, max, choices = [] },
  of,
  ...given
}: {
  label: string;
  disabled: boolean;
  input: Entry;
  of: Bound<string>;
}): ReactNode {
  const field = { ...given, required };
  const number = numberOf(of.value);
  switch (type) {
    case 'text':
    case 'long':
      return <TextField {...field} of={of} />;
    case 'json':
      return <LongTextField {...field} code of={of} />;
    case 'boolean':
      return (
        <SwitchField
          {...field}
          of={{ value: Boolean(number), set: (isOn) => of.set(String(isOn)) }}
        />
      );
    case 'number':
    case 'integer': {
      const set = (entered: number | null): void => of.set(String(entered ?? ''));
      return (
        <NumberField
          {...field}
          {...{ min, max }}
          integer={type === 'integer'}
          of={{ value: number, set }}
        />
      );
    }
    case 'choice':
      return (
        <ChoiceField<string>
          {...field}
          choices={Object.fromEntries(choices.map(({ value, label }) => [value, label ?? value]))}
          of={of}
        />
      );
    case 'color':
    case 'image':
      return (
        <fieldset className="plain-fieldset" disabled={field.disabled}>
          {type === 'color' ? (
            <ColorField label={field.label} of={of} />
          ) : (
            <ImageField label={field.label} of={of} />
          )}
        </fieldset>
      );
    default: {
      const [from, to] = TIMES[type].part;
      const isTime = number !== undefined && !Number.isNaN(new Date(number).getTime());
      const whole = isTime
        ? toLocalInput(number)
        : `${toLocalInput(Date.now()).slice(0, 10)}T00:00`;
      const set = (part: string): void =>
        of.set(part && String(Date.parse(whole.slice(0, from) + part + whole.slice(to)) || ''));
      return (
        <TextInput
          {...field}
          type={TIMES[type].type}
          value={isTime ? whole.slice(from, to) : ''}
          onChange={({ target }) => set(target.value)}
        />
      );
    }
  }
}
