import { Gauge } from 'lucide-react';
import type { ReactNode } from 'react';
import { ChoiceField } from '../../forms/index.js';
import { cssColor } from '../../ui/colors.js';
import { formatExact } from '../../ui/index.js';
import { exportLatest } from '../data/export.js';
import { labelOf } from '../data/keys.js';
import { shownCells } from '../data/rows.js';
import { ColoringFields, ScaleFields } from '../parts/fields.js';
import { BigValue, meterProps, OneValue, type Scale, scaleOf } from '../parts/one-value.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

const SHAPES = {
  arc: 'Arc',
  ring: 'Ring',
  horizontal: 'Horizontal bar',
  vertical: 'Upright bar',
  compass: 'Compass',
};

/** 240 degrees of a circle, and the same a little further out. */
const ARC = 'M 21.9 80 A 44 44 0 1 1 98.1 80';
const OUTER_ARC = 'M 16.7 83 A 50 50 0 1 1 103.3 83';
const RING = 'M 60 14 A 44 44 0 1 1 59.99 14';

export const gauge: Kind<'gauge'> = {
  label: 'Gauge',
  icon: Gauge,
  group: 'Values',
  size: { w: 3, h: 4 },
  defaults: { min: 0, max: 100 },
  entities: 'one',
  keys: 'one',
  exportCsv: exportLatest,
  Form,
  View,
};

function Form({ form }: FormProps<'gauge'>): ReactNode {
  return (
    <>
      <ChoiceField label="Shape" choices={SHAPES} of={form.at('shape').or('arc')} />
      {form.value.shape !== 'compass' && <ScaleFields of={form.as()} />}
      <ColoringFields of={form.as()} />
    </>
  );
}

function View({ widget }: ViewProps<'gauge'>): ReactNode {
  const { shape = 'arc' } = widget;
  return (
    <OneValue widget={widget}>
      {({ row, cell, number, color }) => {
        const scale = shape === 'compass' ? scaleOf({ max: 360 }) : scaleOf(widget, row);
        const ends = (
          <span className="ends">
            <span>{formatExact(scale.min)}</span>
            <span>{formatExact(scale.max)}</span>
          </span>
        );
        const track = (
          <span className="track">
            <i />
          </span>
        );
        const figure = <BigValue cell={(shape === 'compass' && shownCells(row)[1]) || cell} />;
        return (
          <div
            className="meter"
            data-shape={shape}
            style={{ '--fill': color('shape'), '--share': scale.shareOf(number) }}
            {...meterProps(widget.title || labelOf(cell.key, row), number, scale)}
          >
            {shape === 'horizontal' && (
              <>
                {figure}
                {track}
                {ends}
              </>
            )}
            {shape === 'vertical' && (
              <>
                {ends}
                {track}
                {figure}
              </>
            )}
            {(shape === 'arc' || shape === 'ring') && (
              <>
                <Dial {...{ widget, scale, number }} />
                {figure}
              </>
            )}
            {shape === 'compass' && (
              <>
                <Compass degrees={number} />
                {figure}
              </>
            )}
          </div>
        );
      }}
    </OneValue>
  );
}

function Dial({
  widget: { shape, colorRanges = [] },
  scale: { min, max, shareOf },
  number,
}: ViewProps<'gauge'> & { scale: Scale; number: number | undefined }): ReactNode {
  const isRing = shape === 'ring';
  const path = isRing ? RING : ARC;
  return (
    <svg viewBox={isRing ? '11 9 98 98' : '8 6 104 92'} aria-hidden>
      <path d={path} />
      {number !== undefined && (
        <path d={path} data-value pathLength={1} strokeDasharray={`${shareOf(number)} 2`} />
      )}
      {!isRing && (
        <>
          {colorRanges.toReversed().map(({ from, to = max, color }, index) => (
            <path
              key={index}
              d={OUTER_ARC}
              data-range
              pathLength={1}
              style={{ stroke: cssColor(color) }}
              strokeDasharray={`0 ${shareOf(from)} ${Math.max(shareOf(to) - shareOf(from), 0)} 2`}
            />
          ))}
          <text x="24" y="95">
            {formatExact(min)}
          </text>
          <text x="96" y="95">
            {formatExact(max)}
          </text>
        </>
      )}
    </svg>
  );
}

function Compass({ degrees }: { degrees: number | undefined }): ReactNode {
  return (
    <svg viewBox="4 2 112 112" aria-hidden>
      <path d={RING} style={{ strokeWidth: 2 }} />
      <text x="60" y="10">
        N
      </text>
      <text x="111" y="60.5">
        E
      </text>
      <text x="60" y="111">
        S
      </text>
      <text x="9" y="60.5">
        W
      </text>
      {degrees !== undefined && (
        <polygon points="60,13 66,29 60,25 54,29" transform={`rotate(${degrees} 60 58)`} />
      )}
    </svg>
  );
}
