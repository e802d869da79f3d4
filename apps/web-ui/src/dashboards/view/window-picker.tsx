import { Button, Menu } from '@mantine/core';
import type { Aggregation, Range, TimeWindow } from '@thornbill/dashboards';
import { Check, Clock } from 'lucide-react';
import type { ReactNode } from 'react';
import { AGGREGATIONS, labelOf, spanOf, WINDOW_NAMES } from '../../charts/range.js';
import { SpanDialog } from '../../charts/span-dialog.js';
import { openDialog } from '../../ui/index.js';
import type { Window } from './view.js';

export const RANGES: readonly Range[] = [
  ...WINDOW_NAMES,
  ...(['day', 'week', 'month'] as const).flatMap((unit) => [0, 1].map((ago) => ({ unit, ago }))),
  { unit: 'year', ago: 0 },
];

export function WindowPicker({
  window: { range, aggregation },
  onChange,
  isSmall,
}: {
  window: Window;
  onChange: (change: TimeWindow) => void;
  isSmall?: boolean;
}): ReactNode {
  const item = (label: string, isCurrent: boolean, choose: () => void): ReactNode => (
    <Menu.Item key={label} rightSection={isCurrent && <Check size={14} />} onClick={choose}>
      {label}
    </Menu.Item>
  );
  const custom = (): void =>
    openDialog(
      <SpanDialog span={spanOf(range, Date.now())} onPick={(span) => onChange({ range: span })} />,
    );
  return (
    <Menu shadow="md" position="bottom-end">
      <Menu.Target>
        <Button
          className="window-button"
          {...(isSmall
            ? { variant: 'subtle', color: 'gray', size: 'compact-xs' }
            : { variant: 'default', leftSection: <Clock size={15} /> })}
          aria-label={`Time window: ${labelOf(range)}`}
        >
          {labelOf(range)}
        </Button>
      </Menu.Target>
      <Menu.Dropdown className="window-menu">
        <div>
          <Menu.Label>Range</Menu.Label>
          {RANGES.map((each) =>
            item(labelOf(each), labelOf(each) === labelOf(range), () => onChange({ range: each })),
          )}
          {item('Custom…', false, custom)}
        </div>
        <div>
          <Menu.Label>Aggregation</Menu.Label>
          {Object.entries(AGGREGATIONS).map(([name, label]) =>
            item(label, name === aggregation, () => onChange({ aggregation: name as Aggregation })),
          )}
        </div>
      </Menu.Dropdown>
    </Menu>
  );
}
