import { Switch } from '@mantine/core';
import { ToggleRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { FieldGroup, SwitchField } from '../../forms/index.js';
import { legible } from '../../ui/colors.js';
import { useScheme } from '../../ui/scheme.js';
import { isOn, useControl, wordFor } from '../data/use-control.js';
import { CommandFields, OnOffFields, ReadingFields } from '../parts/control-fields.js';
import { Found } from '../parts/found.js';
import { Caption } from '../parts/one-value.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

export const onOffSwitch: Kind<'switch'> = {
  label: 'Switch',
  icon: ToggleRight,
  group: 'Controls',
  size: { w: 3, h: 2 },
  defaults: { method: 'setValue' },
  entities: 'one',
  keys: 'optional',
  Form,
  View,
};

function Form({ form }: FormProps<'switch'>): ReactNode {
  const off = form.at('off');
  return (
    <>
      <CommandFields of={form.as()} gets="true or false" />
      <SwitchField
        label="Turning off sends something else"
        of={{ value: off.value !== undefined, set: (has) => off.set(has ? {} : undefined) }}
      />
      {off.value && (
        <FieldGroup label="Turning off">
          <CommandFields of={off.or({})} gets="false" />
        </FieldGroup>
      )}
      <OnOffFields of={form.as()} />
      <ReadingFields of={form.as()} />
    </>
  );
}

function View({ widget }: ViewProps<'switch'>): ReactNode {
  const control = useControl(widget);
  const color = legible(widget.color, useScheme());
  const on = isOn(control, widget);
  return (
    <Found from={control.rows}>
      {(_, row) => (
        <>
          <Switch
            size="lg"
            my="auto"
            color={color}
            aria-label={widget.title || widget.keys[0]?.name || 'Switch'}
            label={control.isSending ? 'Sending…' : wordFor(on, widget)}
            disabled={!control.maySend}
            checked={on === true}
            onChange={() => control.isSending || control.send((on && widget.off) || widget, !on)}
          />
          <Caption name={row.label} {...control} />
        </>
      )}
    </Found>
  );
}
