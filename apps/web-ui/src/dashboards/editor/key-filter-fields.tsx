import type { Filter } from '@thornbill/dashboards';
import { UserCog } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Dialect, KindField, PredicateFields } from '../../conditions/predicate-fields.js';
import { kindOf, type Literal, newComparison, type Predicate } from '../../conditions/predicate.js';
import { type Binding, ChoiceField, ListField, Row, TextField } from '../../forms/index.js';

interface Operand {
  defaultValue: Literal | null;
  dynamicValue?: { sourceType: string; sourceAttribute: string } | null;
}

interface KeyFilter {
  key: { type: string; key: string };
  predicate: Predicate<Operand>;
}

const KEY_TYPES = {
  TIME_SERIES: 'Time series',
  ATTRIBUTE: 'Attribute',
  SERVER_ATTRIBUTE: 'Server attribute',
  SHARED_ATTRIBUTE: 'Shared attribute',
  CLIENT_ATTRIBUTE: 'Client attribute',
  ENTITY_FIELD: 'Field',
};

const OWNERS = {
  CURRENT_USER: 'The viewer',
  CURRENT_CUSTOMER: 'Their customer',
  CURRENT_TENANT: 'The tenant',
};

const DIALECT: Dialect<Operand> = {
  operandOf: (defaultValue) => ({ defaultValue }),
  editorOf(of, fixedField) {
    const dynamic = of.at('dynamicValue');
    const source = dynamic.or({ sourceType: 'CURRENT_USER', sourceAttribute: '' });
    return {
      field: fixedField(of.at('defaultValue').as(), dynamic.value ? 'Default' : undefined),
      toggle: {
        label: dynamic.value
          ? 'Compare with a fixed value'
          : 'Compare with an attribute of the viewer',
        icon: UserCog,
        run: () => dynamic.set(dynamic.value ? undefined : source.value),
      },
      below: dynamic.value && (
        <Row>
          <TextField label="Attribute" required of={source.at('sourceAttribute')} />
          <ChoiceField<string> label="Of" choices={OWNERS} of={source.at('sourceType')} />
        </Row>
      ),
    };
  },
};

/** An entity passes if it passes all of them. */
export function KeyFilterFields({ of }: { of: Binding<Filter['keyFilters']> }): ReactNode {
  const blank = (): KeyFilter => ({
    key: { type: 'TIME_SERIES', key: '' },
    predicate: newComparison('NUMERIC', DIALECT.operandOf),
  });
  return (
    <ListField noun="condition" blank={blank} of={of.as<KeyFilter[]>()}>
      {(filter) => {
        const predicate = filter.at('predicate').or(blank().predicate);
        return (
          <>
            <Row>
              <ChoiceField<string>
                label="Kind of key"
                choices={KEY_TYPES}
                of={filter.at('key').at('type')}
              />
              <TextField label="Key" required of={filter.at('key').at('key')} />
              <KindField
                of={{
                  value: kindOf(predicate.value),
                  set: (kind) => predicate.set(newComparison(kind, DIALECT.operandOf)),
                }}
              />
            </Row>
            <PredicateFields of={predicate} dialect={DIALECT} />
          </>
        );
      }}
    </ListField>
  );
}
