import { ChartPie } from 'lucide-react';
import type { ReactNode } from 'react';
import { withoutNoise } from '../../charts/points.js';
import { SwitchField } from '../../forms/index.js';
import { paletteColor } from '../../ui/colors.js';
import { formatNumber } from '../../ui/index.js';
import { useScheme } from '../../ui/scheme.js';
import { exportLatest } from '../data/export.js';
import { textWithUnit } from '../data/rows.js';
import { useRows } from '../data/use-rows.js';
import { negated } from '../parts/fields.js';
import { cutNoteOf, Found } from '../parts/found.js';
import { type Share, sharesOf } from '../parts/shares.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

const MAX_ENTITIES = 10_000;
const MAX_SLICES = 12;

export const pie: Kind<'pie'> = {
  label: 'Pie of latest values',
  icon: ChartPie,
  group: 'Charts',
  size: { w: 4, h: 4 },
  defaults: { ring: true },
  entities: 'many',
  keys: 'many',
  exportCsv: exportLatest,
  Form,
  View,
};

function Form({ form }: FormProps<'pie'>): ReactNode {
  return (
    <>
      <SwitchField label="A ring, with the total inside" of={form.at('ring')} />
      <SwitchField label="Show the legend" of={negated(form.at('hidesLegend'))} />
    </>
  );
}

/** A pie cannot show what is below zero. */
const sizeOf = ({ number }: Share): number => Math.max(number ?? 0, 0);

/** Of many, the largest stand alone, and the others together. */
function slicesOf(shares: Share[]): Share[] {
  if (shares.length <= MAX_SLICES) return shares;
  const sorted = shares.toSorted((a, b) => sizeOf(b) - sizeOf(a));
  const others = sorted.splice(MAX_SLICES - 1);
  const number = withoutNoise(others.reduce((sum, each) => sum + sizeOf(each), 0));
  const { row, cell } = others[0] as Share;
  return [
    ...sorted.map((share, index) => ({ ...share, color: paletteColor(index) })),
    {
      row,
      number,
      cell: { key: cell.key, text: String(number) },
      label: `${formatNumber(others.length)} others`,
      color: 'gray',
    },
  ];
}

function View({ widget }: ViewProps<'pie'>): ReactNode {
  const scheme = useScheme();
  const stroke = widget.ring ? { r: 41, strokeWidth: 16 } : { r: 24.5, strokeWidth: 49 };
  return (
    <Found from={useRows(widget, { pageSize: MAX_ENTITIES })}>
      {(found) => {
        const shares = slicesOf(sharesOf(found.rows, scheme));
        const starts = [0];
        for (const share of shares) starts.push((starts.at(-1) ?? 0) + sizeOf(share));
        const total = withoutNoise(starts.at(-1) ?? 0);
        const totalText =
          textWithUnit({ key: shares[0]?.cell.key ?? { name: '' }, text: String(total) }) ?? '';
        const percentOf = (share: Share): string =>
          `${formatNumber((100 * sizeOf(share)) / (total || 1), 0)}%`;
        return (
          <div className="pie">
            <svg viewBox="-50 -50 100 100" role="img" aria-label={`Pie of ${totalText}`}>
              <circle {...stroke} stroke="var(--line)" />
              {total > 0 &&
                shares.map((share, index) => (
                  <circle
                    key={index}
                    {...stroke}
                    stroke={share.color}
                    pathLength={1}
                    strokeDasharray={`0 ${(starts[index] ?? 0) / total} ${sizeOf(share) / total} 2`}
                    transform="rotate(-90)"
                  >
                    <title>{`${share.label}: ${textWithUnit(share.cell) ?? '—'}, ${percentOf(share)}`}</title>
                  </circle>
                ))}
              {widget.ring && (
                <text fontSize={Math.min(14, 100 / totalText.length)}>{totalText}</text>
              )}
            </svg>
            {!widget.hidesLegend && (
              <ul>
                {shares.map((share, index) => (
                  <li key={index} className="chart-key">
                    <i style={{ backgroundColor: share.color }} />
                    {share.label}
                    <b>{textWithUnit(share.cell) ?? '—'}</b>
                    {percentOf(share)}
                  </li>
                ))}
                <li className="subline">{cutNoteOf(found)}</li>
              </ul>
            )}
          </div>
        );
      }}
    </Found>
  );
}
