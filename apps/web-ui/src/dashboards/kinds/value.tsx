import { Hash } from 'lucide-react';
import type { ReactNode } from 'react';
import { Chart, seriesOf } from '../../charts/chart.js';
import { SwitchField } from '../../forms/index.js';
import { paletteColor } from '../../ui/colors.js';
import { exportLatest } from '../data/export.js';
import { labelOf, typeOf } from '../data/keys.js';
import { shownCells, textWithUnit } from '../data/rows.js';
import { useHistory } from '../data/use-history.js';
import { ColoringFields } from '../parts/fields.js';
import { BigValue, OneValue, type Value } from '../parts/one-value.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

export const value: Kind<'value'> = {
  label: 'Value card',
  icon: Hash,
  group: 'Values',
  size: { w: 3, h: 2 },
  entities: 'one',
  keys: 'one',
  usesTime: ({ trend }) => trend,
  exportCsv: exportLatest,
  Form,
  View,
};

function Form({ form }: FormProps<'value'>): ReactNode {
  return (
    <>
      <SwitchField label="Show its trend" of={form.at('trend')} />
      <ColoringFields of={form.as()} />
    </>
  );
}

function View({ widget }: ViewProps<'value'>): ReactNode {
  return (
    <OneValue widget={widget}>
      {(shown) => {
        const { row, cell } = shown;
        const others = shownCells(row).slice(1);
        return (
          <>
            <BigValue cell={cell} color={shown.color('text')} />
            {others.length > 0 && (
              <span className="subline widget-caption">
                {others
                  .map((each) => `${labelOf(each.key, row)} ${textWithUnit(each) ?? '—'}`)
                  .join(' · ')}
              </span>
            )}
            {widget.trend && row.entity && typeOf(cell.key) === 'timeseries' && (
              <Trend widget={widget} shown={shown} />
            )}
          </>
        );
      }}
    </OneValue>
  );
}

function Trend({
  widget,
  shown: { row, cell, color },
}: ViewProps<'value'> & { shown: Value }): ReactNode {
  const { data } = useHistory(widget, [{ row, key: cell.key }], { buckets: 120 });
  const { unit, decimals } = cell.key;
  return (
    <div className="widget-trend">
      {data && (
        <Chart
          isBare
          legend={false}
          span={data.span}
          series={data.lines.map((line) => ({
            ...seriesOf(labelOf(line.key, row), line),
            color: color('shape') ?? paletteColor(0),
            unit,
            decimals,
          }))}
        />
      )}
    </div>
  );
}
