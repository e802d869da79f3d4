import { Split, Variable } from 'lucide-react';
import type { ReactNode } from 'react';
import {
  type Binding,
  ChoiceField,
  ListField,
  NumberField,
  Row,
  SwitchField,
  TextField,
} from '../forms/index.js';
import { ActionMenu } from '../ui/index.js';
import {
  type Combination,
  type Comparison,
  type Condition,
  kindOf,
  newComparison,
  type OperationOf,
  type Predicate,
} from './alarm-model.js';

const SOURCES = {
  TIME_SERIES: 'Time series',
  ATTRIBUTE: 'Attribute',
  ENTITY_FIELD: 'Device field',
};
const KINDS = { NUMERIC: 'Number', STRING: 'Text', BOOLEAN: 'Boolean' };
const HOLDERS: Record<string, string> = {
  CURRENT_DEVICE: 'The device',
  CURRENT_CUSTOMER: 'Its customer',
  CURRENT_TENANT: 'The tenant',
};
const EQUALITY = { EQUAL: 'is', NOT_EQUAL: 'is not' };
const OPERATIONS: { [Type in Comparison['type']]: Record<OperationOf<Type>, string> } = {
  NUMERIC: {
    GREATER: 'is above',
    GREATER_OR_EQUAL: 'is at least',
    LESS: 'is below',
    LESS_OR_EQUAL: 'is at most',
    ...EQUALITY,
  },
  STRING: {
    ...EQUALITY,
    STARTS_WITH: 'starts with',
    ENDS_WITH: 'ends with',
    CONTAINS: 'contains',
    NOT_CONTAINS: 'does not contain',
    IN: 'is one of',
    NOT_IN: 'is none of',
  },
  BOOLEAN: EQUALITY,
};

export function ConditionFields({
  of,
  keys,
}: {
  of: Binding<Condition>;
  keys: readonly string[];
}): ReactNode {
  const subject = of.at('key');
  const suggestions = {
    TIME_SERIES: keys,
    ENTITY_FIELD: ['name', 'type', 'label', 'createdTime'],
    ATTRIBUTE: [],
    CONSTANT: [],
  }[subject.value.type];
  return (
    <PredicateFields of={of.at('predicate')}>
      <ChoiceField<Condition['key']['type']>
        label="Source"
        choices={SOURCES}
        of={subject.at('type')}
      />
      <TextField label="Key" required suggestions={suggestions} of={subject.at('key')} />
      <ChoiceField
        label="Read as"
        choices={KINDS}
        of={{
          value: kindOf(of.value.predicate),
          set: (kind) => of.patch({ valueType: kind, predicate: newComparison(kind) }),
        }}
      />
    </PredicateFields>
  );
}

/** The children lead its first row. */
function PredicateFields({
  of,
  children,
}: {
  of: Binding<Predicate>;
  children?: ReactNode;
}): ReactNode {
  const predicate = of.value;
  if (predicate.type === 'COMPLEX') {
    const combination = of.as<Combination>();
    const setParts = (predicates: Predicate[]): void =>
      of.set(
        predicates.length === 1 && predicates[0] ? predicates[0] : { ...predicate, predicates },
      );
    return (
      <>
        <Row>
          {children}
          <ChoiceField
            label="Must pass"
            choices={{ OR: 'Any of these', AND: 'All of these' }}
            of={combination.at('operation')}
          />
        </Row>
        <ListField
          noun="comparison"
          least={1}
          blank={() => newComparison(kindOf(predicate))}
          of={{ value: predicate.predicates, set: setParts }}
        >
          {(part) => <PredicateFields of={part} />}
        </ListField>
      </>
    );
  }

  const comparison = of.as<Comparison>();
  const [fixed, dynamic] = [
    comparison.at('value').at('defaultValue'),
    comparison.at('value').at('dynamicValue'),
  ];
  const field = { label: dynamic.value ? 'Fallback' : 'Value', required: true };
  return (
    <>
      <Row>
        {children}
        <ChoiceField
          label="Comparison"
          choices={OPERATIONS[predicate.type]}
          of={comparison.at('operation')}
        />
        {predicate.type === 'NUMERIC' && <NumberField {...field} of={fixed.as<number>()} />}
        {predicate.type === 'STRING' && (
          <TextField
            {...field}
            required={false}
            placeholder={predicate.operation.endsWith('IN') ? 'a,b,c' : undefined}
            of={fixed.as<string>()}
          />
        )}
        {predicate.type === 'BOOLEAN' && (
          <ChoiceField
            {...field}
            choices={['true', 'false']}
            of={{ value: String(fixed.value === true), set: (text) => fixed.set(text === 'true') }}
          />
        )}
        <span className="field-row-end">
          <ActionMenu
            label="More ways to compare"
            actions={[
              {
                label: dynamic.value ? 'Use a fixed value' : 'Take the value from an attribute',
                icon: Variable,
                run: () => dynamic.set(dynamic.value ? null : { sourceType: 'CURRENT_DEVICE' }),
              },
              {
                label: 'Add an alternative',
                icon: Split,
                run: () =>
                  of.set({
                    type: 'COMPLEX',
                    operation: 'OR',
                    predicates: [predicate, newComparison(predicate.type)],
                  }),
              },
            ]}
          />
        </span>
      </Row>
      {dynamic.value && (
        <>
          <Row>
            <TextField
              label="Attribute with the value"
              required
              of={dynamic.at('sourceAttribute')}
            />
            <ChoiceField label="Attribute of" choices={HOLDERS} of={dynamic.at('sourceType')} />
          </Row>
          <SwitchField label="If it is missing there, ask the owner" of={dynamic.at('inherit')} />
        </>
      )}
      {predicate.type === 'STRING' && (
        <SwitchField label="Ignore letter case" of={comparison.at('ignoreCase')} />
      )}
    </>
  );
}
