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
  SwitchField,
  TextField,
} from '../../forms/index.js';
import { ImageField } from '../../images/image-field.js';
import { isBoolean, isPrintedNumber, numberOf, toLocalInput } from '../../ui/index.js';
import type { Cell } from '../data/rows.js';
import { callFunction } from '../sandbox/sandbox.js';
import { ColorField } from './fields.js';

/** The parts of `2027-01-04T13:00` that each has. Their value is in milliseconds. */
const TIMES = {
  date: { type: 'date', part: [0, 10] },
  dateTime: { type: 'datetime-local', part: [0, 16] },
  time: { type: 'time', part: [11, 16] },
} as const;

/** A key that does not say how it is entered keeps the type of its value. */
export function inputOf({ key, text = '' }: Cell): Input {
  return (
    key.input ?? { type: isBoolean(text) ? 'boolean' : isPrintedNumber(text) ? 'number' : 'text' }
  );
}

export async function jsonOf(cell: Cell, text: string): Promise<string> {
  const { type, convert } = inputOf(cell);
  const isText =
    type === 'choice'
      ? !isBoolean(text) && !isPrintedNumber(text)
      : ['text', 'color', 'image'].includes(type);
  const json = isText ? JSON.stringify(text) : checkedJson(cell.key.label ?? cell.key.name, text);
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
  input: Input;
  of: Bound<string>;
}): ReactNode {
  const field = { ...given, required };
  const number = numberOf(of.value);
  switch (type) {
    case 'text':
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
