import { SignalHigh } from 'lucide-react';
import type { ReactNode } from 'react';
import { exportLatest } from '../data/export.js';
import { labelOf } from '../data/keys.js';
import { ColoringFields, ScaleFields } from '../parts/fields.js';
import { BigValue, meterProps, OneValue, scaleOf } from '../parts/one-value.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

const BARS = [0, 1, 2, 3];
const WIFI_DBM = { min: -100, max: -50 };

export const signal: Kind<'signal'> = {
  label: 'Signal strength',
  icon: SignalHigh,
  group: 'Values',
  size: { w: 3, h: 2 },
  defaults: { unit: 'dBm' },
  entities: 'one',
  keys: 'one',
  exportCsv: exportLatest,
  Form,
  View,
};

function Form({ form }: FormProps<'signal'>): ReactNode {
  return (
    <>
      <ScaleFields of={form.as()} usual={[String(WIFI_DBM.min), String(WIFI_DBM.max)]} />
      <ColoringFields of={form.as()} />
    </>
  );
}

function View({ widget }: ViewProps<'signal'>): ReactNode {
  return (
    <OneValue widget={widget}>
      {({ row, cell, number, color }) => {
        const scale = scaleOf(widget, row, WIFI_DBM);
        const lit = Math.ceil(scale.shareOf(number) * BARS.length);
        return (
          <div
            className="meter"
            data-shape="signal"
            style={{ '--fill': color('shape') }}
            {...meterProps(widget.title || labelOf(cell.key, row), number, scale)}
          >
            <svg viewBox="0 0 38 32" aria-hidden>
              {BARS.map((bar) => (
                <rect
                  key={bar}
                  x={bar * 10}
                  y={24 - bar * 8}
                  width={8}
                  height={8 + bar * 8}
                  rx={2}
                  data-lit={bar < lit || undefined}
                />
              ))}
            </svg>
            <BigValue cell={cell} />
          </div>
        );
      }}
    </OneValue>
  );
}
