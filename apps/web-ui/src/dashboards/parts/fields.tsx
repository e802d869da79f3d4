// The fields that several kinds of widget have.
import { ColorInput } from '@mantine/core';
import type { Widget } from '@thornbill/dashboards';
import { type ReactNode, useState } from 'react';
import {
  type Binding,
  type Bound,
  CodeField,
  FieldGroup,
  ListField,
  NumberField,
  Row,
  SwitchField,
  TextField,
} from '../../forms/index.js';
import { paletteColor } from '../../ui/colors.js';

const SWATCHES = Array.from({ length: 8 }, (_, index) => paletteColor(index));

/** Sets an emptied text to undefined, so that its default counts again. */
export function orNone(of: Binding<string | undefined>): Bound<string> {
  return { value: of.value, set: (text) => of.set(text || undefined), path: of.path };
}

/** For a switch that is worded the other way round. */
export function negated(of: Binding<boolean | undefined>): Bound<boolean> {
  return { value: !of.value, set: (isOn) => of.set(isOn ? undefined : true) };
}

export function ColorField({
  label = 'Colour',
  of,
}: {
  label?: string;
  of: Bound<string>;
}): ReactNode {
  return (
    <ColorInput
      label={label}
      placeholder="The theme’s"
      swatches={SWATCHES}
      fixOnBlur={false}
      withEyeDropper={false}
      value={of.value ?? ''}
      onChange={of.set}
    />
  );
}

/** A switch, and the editor once it is on. */
export function FunctionField({
  label,
  parameters,
  of,
}: {
  label: string;
  /** As in "(value) returns a colour". */
  parameters: string;
  of: Binding<string | undefined>;
}): ReactNode {
  const [isOn, setOn] = useState(Boolean(of.value));
  const turn = (on: boolean): void => {
    setOn(on);
    if (!on) of.set(undefined);
  };
  return (
    <>
      <SwitchField label={`${label} by a function`} of={{ value: isOn, set: turn }} />
      {isOn && (
        <CodeField
          label={label}
          description={`JavaScript: ${parameters}.`}
          language="javascript"
          of={orNone(of)}
        />
      )}
    </>
  );
}

export function ScaleFields({
  of,
  usual = ['0', '100'],
}: {
  of: Binding<{ min?: number; max?: number }>;
  usual?: [string, string];
}): ReactNode {
  const { min, max } = of.value;
  const isEmpty = (min ?? Number(usual[0])) >= (max ?? Number(usual[1]));
  return (
    <Row>
      <NumberField label="Minimum" placeholder={usual[0]} of={of.at('min')} />
      <NumberField
        label="Maximum"
        placeholder={usual[1]}
        problem={isEmpty ? 'It must be above the minimum.' : undefined}
        of={of.at('max')}
      />
    </Row>
  );
}

export function UnitFields({
  of,
}: {
  of: Binding<{ unit?: string; decimals?: number }>;
}): ReactNode {
  return (
    <>
      <TextField label="Unit" of={orNone(of.at('unit'))} />
      <NumberField
        label="Decimals"
        placeholder="As needed"
        integer
        min={0}
        max={15}
        of={of.at('decimals')}
      />
    </>
  );
}

type Coloring = Pick<Widget<'value'>, 'color' | 'colorRanges' | 'colorFunction'>;

export function RangeFields({ of }: { of: Binding<Coloring['colorRanges']> }): ReactNode {
  return (
    <FieldGroup label="Colours by value">
      <ListField
        noun="range"
        blank={() => ({ color: paletteColor(of.value?.length ?? 0) })}
        of={of}
      >
        {(range) => (
          <Row>
            <NumberField label="From" placeholder="Any" of={range.at('from')} />
            <NumberField label="Below" placeholder="Any" of={range.at('to')} />
            <ColorField of={range.at('color')} />
          </Row>
        )}
      </ListField>
    </FieldGroup>
  );
}

export function ColoringFields({ of }: { of: Binding<Coloring> }): ReactNode {
  return (
    <>
      <ColorField of={orNone(of.at('color'))} />
      <RangeFields of={of.at('colorRanges')} />
      <FunctionField
        label="Colour"
        parameters="(value) returns a colour"
        of={of.at('colorFunction')}
      />
    </>
  );
}
