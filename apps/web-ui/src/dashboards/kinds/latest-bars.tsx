import { ChartBar } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { useScheme } from '../../ui/scheme.js';
import { exportLatest } from '../data/export.js';
import { textWithUnit } from '../data/rows.js';
import { useRows } from '../data/use-rows.js';
import { ScaleFields } from '../parts/fields.js';
import { cutNoteOf, Found } from '../parts/found.js';
import { scaleOf } from '../parts/one-value.js';
import { MAX_COMPARED, sharesOf } from '../parts/shares.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

export const latestBars: Kind<'latest-bars'> = {
  label: 'Bars of latest values',
  icon: ChartBar,
  group: 'Charts',
  size: { w: 4, h: 4 },
  entities: 'many',
  keys: 'many',
  exportCsv: exportLatest,
  Form,
  View,
};

function Form({ form }: FormProps<'latest-bars'>): ReactNode {
  return <ScaleFields of={form.as()} usual={['Automatic', 'Automatic']} />;
}

function View({ widget }: ViewProps<'latest-bars'>): ReactNode {
  const scheme = useScheme();
  return (
    <Found from={useRows(widget, { pageSize: MAX_COMPARED })}>
      {(found) => {
        const shares = sharesOf(found.rows, scheme);
        const numbers = shares.map(({ number }) => number ?? 0);
        const { shareOf } = scaleOf(widget, undefined, {
          min: Math.min(0, ...numbers),
          max: Math.max(0, ...numbers),
        });
        // The bars of one key have one colour.
        const colorOf = (name: string): string | undefined =>
          shares.find(({ cell }) => cell.key.name === name)?.color;
        return (
          <>
            <span className="subline">{cutNoteOf(found)}</span>
            <div className="latest-bars">
              {shares.map(({ label, cell, number = 0 }, index) => (
                <Fragment key={index}>
                  <span title={label}>{label}</span>
                  <span>
                    <i
                      style={{
                        backgroundColor: colorOf(cell.key.name),
                        marginLeft: `${100 * shareOf(Math.min(number, 0))}%`,
                        width: `${100 * Math.abs(shareOf(number) - shareOf(0))}%`,
                      }}
                    />
                  </span>
                  <b>{textWithUnit(cell) ?? '—'}</b>
                </Fragment>
              ))}
            </div>
          </>
        );
      }}
    </Found>
  );
}
