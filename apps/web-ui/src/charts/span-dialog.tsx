import type { ReactNode } from 'react';
import { FormDialog, Row, TextField } from '../forms/index.js';
import { toLocalInput } from '../ui/index.js';
import type { Span } from './range.js';

export function SpanDialog({
  span,
  onPick,
}: {
  span: Span;
  onPick: (span: Span) => void;
}): ReactNode {
  const pick = (typed: { from: string; to: string }): void => {
    const [from, to] = [Date.parse(typed.from), Date.parse(typed.to)];
    if (to <= from) throw new Error('The end must be after the start.');
    onPick({ from, to });
  };
  return (
    <FormDialog
      title="Custom range"
      verb="Show"
      initial={{ from: toLocalInput(span.from), to: toLocalInput(span.to) }}
      save={pick}
    >
      {(form) => (
        <Row>
          <TextField label="From" type="datetime-local" required first of={form.at('from')} />
          <TextField label="To" type="datetime-local" required of={form.at('to')} />
        </Row>
      )}
    </FormDialog>
  );
}
