import { BatteryMedium } from 'lucide-react';
import type { ReactNode } from 'react';
import { ChoiceField } from '../../forms/index.js';
import { exportLatest } from '../data/export.js';
import { labelOf } from '../data/keys.js';
import { ColoringFields, ScaleFields } from '../parts/fields.js';
import { BigValue, meterProps, OneValue, scaleOf } from '../parts/one-value.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

export const level: Kind<'level'> = {
  label: 'Level',
  icon: BatteryMedium,
  group: 'Values',
  size: { w: 3, h: 3 },
  entities: 'one',
  keys: 'one',
  exportCsv: exportLatest,
  Form,
  View,
};

function Form({ form }: FormProps<'level'>): ReactNode {
  return (
    <>
      <ChoiceField label="Shape" choices={['tank', 'battery']} of={form.at('shape').or('tank')} />
      <ScaleFields of={form.as()} />
      <ColoringFields of={form.as()} />
    </>
  );
}

function View({ widget }: ViewProps<'level'>): ReactNode {
  return (
    <OneValue widget={widget}>
      {({ row, cell, number, color }) => {
        const scale = scaleOf(widget, row);
        return (
          <div
            className="meter"
            data-shape={widget.shape ?? 'tank'}
            style={{ '--fill': color('shape'), '--share': scale.shareOf(number) }}
            {...meterProps(widget.title || labelOf(cell.key, row), number, scale)}
          >
            <span className="track">
              <i />
            </span>
            <BigValue cell={cell} />
          </div>
        );
      }}
    </OneValue>
  );
}
