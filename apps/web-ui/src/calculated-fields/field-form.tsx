import type { ReactNode } from 'react';
import { localTimeZone } from '../conditions/schedule-fields.js';
import { type Binding, ChoiceField, Row, SwitchField, TextField } from '../forms/index.js';
import { Panel } from '../ui/index.js';
import { EntityAggregationFields, RelatedAggregationFields } from './aggregation-fields.js';
import { AlarmFields } from './alarm-fields.js';
import { ArgumentsPanel } from './arguments.js';
import { newConfiguration, scriptFor } from './defaults.js';
import { ExpressionTest } from './expression-test.js';
import { FieldContext } from './field-context.js';
import {
  type Configuration,
  type Field,
  FIELD_TYPE_LABELS,
  FIELD_TYPES,
  type FieldType,
} from './field-model.js';
import { GeofencingFields } from './geofencing-fields.js';
import { OutputPanel } from './output-panel.js';
import { ScriptField } from './script-field.js';
import { RelationFields } from './source-fields.js';

/** The children end its first panel. */
export function FieldForm({
  form,
  id,
  children,
}: {
  form: Binding<Field>;
  id?: string;
  children?: ReactNode;
}): ReactNode {
  const configuration = form.at('configuration');
  const { type } = configuration.value;
  const setType = (chosen: FieldType): void =>
    configuration.set(newConfiguration(chosen, localTimeZone(), configuration.value));
  return (
    <FieldContext value={{ field: form.value, id }}>
      <Panel>
        {type === 'ALARM' ? (
          <TextField
            label="Alarm type"
            placeholder="High temperature"
            description={
              id &&
              'After a change of type, an active alarm of the old type must be cleared by hand.'
            }
            required
            of={form.at('name')}
          />
        ) : (
          <Row>
            <TextField label="Name" required of={form.at('name')} />
            <ChoiceField
              label="Type"
              description={FIELD_TYPES[type].description}
              disabled={id !== undefined}
              choices={FIELD_TYPE_LABELS}
              of={{ value: type, set: setType }}
            />
          </Row>
        )}
        {children}
      </Panel>
      <TypeFields key={type} of={configuration} />
      {type !== 'ALARM' && <OutputPanel of={configuration.as()} />}
    </FieldContext>
  );
}

function TypeFields({ of }: { of: Binding<Configuration> }): ReactNode {
  switch (of.value.type) {
    case 'SIMPLE':
      return (
        <>
          <ArgumentsPanel of={of} />
          <Panel title="Formula">
            <TextField
              label="Expression"
              placeholder="temperature * 1.8 + 32"
              description="The arguments’ names, + - * / % ^, pi, e, and functions such as abs, sqrt, ln and pow."
              required
              of={of.as<Configuration<'SIMPLE'>>().at('expression')}
            />
            <ExpressionTest expression={of.value.expression} kind="formula" />
          </Panel>
        </>
      );
    case 'SCRIPT':
      return (
        <>
          <ArgumentsPanel of={of} offersRolling />
          <Panel>
            <ResultScript of={of.as()} />
          </Panel>
        </>
      );
    case 'GEOFENCING':
      return <GeofencingFields of={of.as()} />;
    case 'PROPAGATION':
      return <PropagationFields of={of.as()} />;
    case 'RELATED_ENTITIES_AGGREGATION':
      return <RelatedAggregationFields of={of.as()} />;
    case 'ENTITY_AGGREGATION':
      return <EntityAggregationFields of={of.as()} />;
    case 'ALARM':
      return <AlarmFields of={of.as()} />;
  }
}

function ResultScript({ of }: { of: Binding<{ expression: string }> }): ReactNode {
  return (
    <ScriptField
      label="Script"
      returns="an object of keys and values, {ts, values}, or a list of those"
      of={of.at('expression')}
    />
  );
}

function PropagationFields({ of }: { of: Binding<Configuration<'PROPAGATION'>> }): ReactNode {
  const { applyExpressionToResolvedArguments: hasScript, expression, arguments: all } = of.value;
  const setHasScript = (isOn: boolean): void =>
    of.patch({
      applyExpressionToResolvedArguments: isOn,
      expression: isOn ? expression || scriptFor(Object.keys(all)[0]) : expression,
    });
  return (
    <>
      <ArgumentsPanel of={of.as()} offersRolling={hasScript === true} ownOnly={!hasScript} />
      <Panel title="Where the values go">
        <RelationFields of={of.at('relation')} />
        <SwitchField
          label="Send a script’s result"
          description="Otherwise each argument is copied under its name."
          of={{ value: hasScript, set: setHasScript }}
        />
        {hasScript && <ResultScript of={of.as()} />}
      </Panel>
    </>
  );
}
