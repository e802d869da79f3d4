import type { Command, Widget } from '@thornbill/dashboards';
import type { ReactNode } from 'react';
import { type Binding, ChoiceField, Row, SwitchField, TextField } from '../../forms/index.js';
import { ColorField, FunctionField, orNone } from './fields.js';

const TARGETS = {
  rpc: 'A call to the device',
  shared: 'A shared attribute',
  server: 'A server attribute',
  timeseries: 'A time series',
};

export function CommandFields({
  of,
  gets,
  isOptional,
}: {
  of: Binding<Command>;
  /** What the control sends by itself. */
  gets: string;
  isOptional?: boolean;
}): ReactNode {
  const isCall = (of.value.target ?? 'rpc') === 'rpc';
  return (
    <>
      <Row>
        <ChoiceField
          label="Sends"
          choices={TARGETS}
          of={{
            value: of.value.target ?? 'rpc',
            set: (to) => of.at('target').set(to === 'rpc' ? undefined : to),
          }}
        />
        {isCall ? (
          <TextField label="Method" required={!isOptional} of={orNone(of.at('method'))} />
        ) : (
          <TextField label="Saved as" required={!of.value.sends} of={orNone(of.at('saveAs'))} />
        )}
        <TextField label="Value, as JSON" placeholder={gets} of={orNone(of.at('sends'))} />
      </Row>
      {isCall && (
        <Row>
          <SwitchField label="Wait for the device’s reply" of={of.at('twoWay')} />
          <SwitchField label="Keep the call until the device connects" of={of.at('persistent')} />
        </Row>
      )}
      <FunctionField
        label="What is sent"
        parameters="(value) returns what is sent"
        of={of.at('convert')}
      />
    </>
  );
}

export function ReadingFields({
  of,
}: {
  of: Binding<Pick<Widget<'slider'>, 'keys' | 'readMethod' | 'parse' | 'color'>>;
}): ReactNode {
  return (
    <>
      <Row>
        {of.value.keys.length === 0 && (
          <TextField
            label="Method that gives its state"
            description="Without a key, it is called when the dashboard opens."
            of={orNone(of.at('readMethod'))}
          />
        )}
        <ColorField of={orNone(of.at('color'))} />
      </Row>
      <FunctionField label="State" parameters="(data) returns the state" of={of.at('parse')} />
    </>
  );
}

export function OnOffFields({
  of,
}: {
  of: Binding<Pick<Widget<'switch'>, 'onWhen' | 'onLabel' | 'offLabel'>>;
}): ReactNode {
  return (
    <Row>
      <TextField
        label="On at the value"
        placeholder="true, on or not 0"
        of={orNone(of.at('onWhen'))}
      />
      <TextField label="Word for on" placeholder="On" of={orNone(of.at('onLabel'))} />
      <TextField label="Word for off" placeholder="Off" of={orNone(of.at('offLabel'))} />
    </Row>
  );
}
