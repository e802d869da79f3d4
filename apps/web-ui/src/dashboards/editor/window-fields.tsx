import type { Range, TimeWindow } from '@thornbill/dashboards';
import type { ReactNode } from 'react';
import { AGGREGATIONS, labelOf } from '../../charts/range.js';
import { type Binding, ChoiceField, DurationField, Row } from '../../forms/index.js';
import { RANGES } from '../view/window-picker.js';

/** With a `placeholder`, the range and the aggregation may be left empty. */
export function WindowFields({
  of,
  placeholder,
}: {
  of: Binding<TimeWindow>;
  placeholder?: string;
}): ReactNode {
  const { range, aggregation = 'AUTO' } = of.value;
  const ranges = [...RANGES, ...(range ? [range] : [])];
  const clear = (member: 'range' | 'aggregation'): (() => void) | undefined =>
    placeholder ? () => of.patch({ [member]: undefined, intervalMs: undefined }) : undefined;
  return (
    <>
      <Row>
        <ChoiceField<string>
          label="Range"
          placeholder={placeholder}
          choices={Object.fromEntries(ranges.map((each) => [JSON.stringify(each), labelOf(each)]))}
          of={{
            value: range && JSON.stringify(range),
            set: (json) => of.patch({ range: JSON.parse(json) as Range }),
          }}
          onClear={clear('range')}
        />
        <ChoiceField
          label="Aggregation"
          placeholder={range ? AGGREGATIONS.AUTO : placeholder}
          choices={AGGREGATIONS}
          of={of.at('aggregation')}
          onClear={clear('aggregation')}
        />
      </Row>
      {aggregation !== 'AUTO' && aggregation !== 'NONE' && (
        <div className="field-row" role="group" aria-label="Buckets">
          <DurationField
            label="One figure for each"
            placeholder="Automatic"
            inMs
            leastSec={0.001}
            of={of.at('intervalMs')}
          />
        </div>
      )}
    </>
  );
}
