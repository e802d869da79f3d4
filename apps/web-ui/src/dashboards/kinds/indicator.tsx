import { Lightbulb } from 'lucide-react';
import type { ReactNode } from 'react';
import { legible } from '../../ui/colors.js';
import { useScheme } from '../../ui/scheme.js';
import { isOn, useControl, wordFor } from '../data/use-control.js';
import { OnOffFields, ReadingFields } from '../parts/control-fields.js';
import { Found } from '../parts/found.js';
import { Caption } from '../parts/one-value.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

export const indicator: Kind<'indicator'> = {
  label: 'Indicator lamp',
  icon: Lightbulb,
  group: 'Values',
  size: { w: 3, h: 2 },
  entities: 'one',
  keys: 'optional',
  Form,
  View,
};

function Form({ form }: FormProps<'indicator'>): ReactNode {
  return (
    <>
      <OnOffFields of={form.as()} />
      <ReadingFields of={form.as()} />
    </>
  );
}

function View({ widget }: ViewProps<'indicator'>): ReactNode {
  const control = useControl(widget);
  const color = legible(widget.color, useScheme());
  const on = isOn(control, widget);
  return (
    <Found from={control.rows}>
      {(_, row) => (
        <>
          <div className="lamp" role="status" data-on={on || undefined} style={{ '--fill': color }}>
            <i />
            {wordFor(on, widget)}
          </div>
          <Caption name={row.label} {...control} />
        </>
      )}
    </Found>
  );
}
