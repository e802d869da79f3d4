import { ActionIcon, Slider } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { Minus, Plus, SlidersHorizontal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { withoutNoise } from '../../charts/points.js';
import { NumberField } from '../../forms/index.js';
import { legible } from '../../ui/colors.js';
import { clamp, numberOf } from '../../ui/index.js';
import { useScheme } from '../../ui/scheme.js';
import { completed } from '../data/keys.js';
import { useControl } from '../data/use-control.js';
import { CommandFields, ReadingFields } from '../parts/control-fields.js';
import { ScaleFields } from '../parts/fields.js';
import { Found } from '../parts/found.js';
import { BigValue, Caption, scaleOf } from '../parts/one-value.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

/** Steps by key or button that follow each other so closely are sent as one. */
const SETTLE_MS = 400;

export const slider: Kind<'slider'> = {
  label: 'Slider',
  icon: SlidersHorizontal,
  group: 'Controls',
  size: { w: 4, h: 2 },
  defaults: { method: 'setValue' },
  entities: 'one',
  keys: 'optional',
  Form,
  View,
};

function Form({ form }: FormProps<'slider'>): ReactNode {
  return (
    <>
      <CommandFields of={form.as()} gets="The number" />
      <ScaleFields of={form.as()} />
      <NumberField label="Step" placeholder="1" min={Number.MIN_VALUE} of={form.at('step')} />
      <ReadingFields of={form.as()} />
    </>
  );
}

function View({ widget }: ViewProps<'slider'>): ReactNode {
  const control = useControl(widget);
  const color = legible(widget.color, useScheme());
  const { min, max } = scaleOf(widget);
  const { step = 1 } = widget;
  const [moved, setMoved] = useState<number>();
  const settle = useDebouncedCallback(
    (to: number) => {
      control.send(widget, to);
      setMoved(undefined);
    },
    { delay: SETTLE_MS, flushOnUnmount: true },
  );
  const known = [control.asked, control.reported, widget.initial].map((each) =>
    numberOf(String(each)),
  );
  const value = moved ?? known.find((each) => each !== undefined);
  const moveTo = (wanted: number): void => {
    const to = withoutNoise(clamp(wanted, min, max));
    setMoved(to);
    settle(to);
  };
  const stepper = (label: string, Icon: typeof Plus, by: number): ReactNode => (
    <ActionIcon
      variant="default"
      size="sm"
      aria-label={label}
      data-repeats
      // One step from an unknown value would be a leap to the end of the scale.
      disabled={!control.maySend || value === undefined}
      onClick={() => moveTo((value ?? min) + by)}
    >
      <Icon size={13} />
    </ActionIcon>
  );
  const key = completed(widget.keys[0] ?? { name: '' }, widget);
  return (
    <Found from={control.rows}>
      {(_, row) => (
        <>
          <div className="slider">
            <BigValue cell={{ key, text: value?.toString() }} />
            {stepper('Less', Minus, -step)}
            <Slider
              {...{ min, max, step, color }}
              label={null}
              thumbLabel={widget.title || 'Value'}
              disabled={!control.maySend}
              value={value ?? min}
              onChange={(to) => {
                settle.cancel();
                setMoved(to);
              }}
              onChangeEnd={moveTo}
            />
            {stepper('More', Plus, step)}
          </div>
          <Caption name={row.label} {...control} />
        </>
      )}
    </Found>
  );
}
