import type { ReactNode } from 'react';
import { type Bound, CodeField } from '../forms/index.js';
import { ExpressionTest } from './expression-test.js';
import { useEditedField } from './field-context.js';
import { argumentsOf } from './field-model.js';

interface Props {
  label: string;
  /** Without it, the script is a condition. */
  returns?: string;
  of: Bound<string>;
}

/** A TBEL script over the field's arguments, with a button that runs it on the server. */
export function ScriptField({ label, returns, of }: Props): ReactNode {
  const all = argumentsOf(useEditedField().field.configuration);
  return (
    <>
      <CodeField
        label={label}
        description={
          <>
            TBEL that reads{' '}
            <span className="mono">{['ctx', ...Object.keys(all)].filter(Boolean).join(', ')}</span>,
            and returns {returns ?? 'true or false'}.
          </>
        }
        language="javascript"
        of={of}
      />
      <ExpressionTest expression={of.value ?? ''} kind={returns ? 'script' : 'condition'} />
    </>
  );
}
