// What the widgets that show a single value share.
import type { Widget } from '@thornbill/dashboards';
import type { ReactNode } from 'react';
import { legible } from '../../ui/colors.js';
import { Ago, clamp, numberOf } from '../../ui/index.js';
import { useScheme } from '../../ui/scheme.js';
import {
  argumentOf,
  type Cell,
  cellWithRole,
  type Row,
  shownCells,
  shownText,
  unitOf,
} from '../data/rows.js';
import { useRows } from '../data/use-rows.js';
import { RichText } from '../html/rich-text.js';
import { useFunctions } from '../sandbox/functions.js';
import { Found } from './found.js';
import './one-value.css';

type Colored = Widget<'value' | 'gauge' | 'level' | 'signal'>;

export interface Value {
  readonly row: Row;
  readonly cell: Cell;
  readonly number: number | undefined;
  /** By the widget's rules, and fit for text or for a shape. Undefined is the theme's. */
  readonly color: (use: 'text' | 'shape') => string | undefined;
}

export function OneValue({
  widget,
  children,
}: {
  widget: Colored;
  children: (value: Value) => ReactNode;
}): ReactNode {
  const rows = useRows(widget, { pageSize: 1 });
  const [functions, scheme] = [useFunctions(), useScheme()];
  return (
    <Found from={rows}>
      {(_, row) => {
        const [cell = { key: { name: '' } }] = shownCells(row);
        const number = numberOf(cell.text);
        const args = cell.text === undefined ? undefined : { value: argumentOf(cell.text) };
        const ranged = widget.colorRanges?.find(
          ({ from = -Infinity, to = Infinity }) =>
            number !== undefined && from <= number && number < to,
        );
        const chosen =
          functions.once('color', widget.colorFunction, args) ?? ranged?.color ?? widget.color;
        return (
          <>
            {children({ row, cell, number, color: (use) => legible(chosen, scheme, use) })}
            {row.entity && (
              <Caption name={row.label} ts={cell.ts} isKnown={cell.text !== undefined} />
            )}
          </>
        );
      }}
    </Found>
  );
}

export function Caption({
  name,
  ts,
  isKnown,
  problem = 'no value yet',
}: {
  name: string;
  ts: number | undefined;
  isKnown: boolean;
  problem?: string | undefined;
}): ReactNode {
  return (
    <span className="subline widget-caption">
      {name}
      {!isKnown && ` · ${problem}`}
      {isKnown && Boolean(ts) && (
        <>
          {' '}
          · <Ago ts={ts} />
        </>
      )}
    </span>
  );
}

/** As large as its tile allows. */
export function BigValue({ cell, color }: { cell: Cell; color?: string | undefined }): ReactNode {
  const [text, unit] = [shownText(cell) ?? '—', unitOf(cell)];
  return (
    <span
      className="widget-figure"
      title={text}
      style={{ color, '--length': Math.max(text.length + unit.length * 0.6, 2) }}
    >
      {cell.html === undefined ? text : <RichText text={cell.html} />}
      {unit && <small> {unit}</small>}
    </span>
  );
}

export interface Scale {
  readonly min: number;
  readonly max: number;
  /** From 0 to 1. */
  readonly shareOf: (value: number | undefined) => number;
}

/** Keys with the roles `min` and `max` count before the widget's own ends. */
export function scaleOf(
  widget: { min?: number; max?: number },
  row?: Row,
  usual = { min: 0, max: 100 },
): Scale {
  const [min, max] = (['min', 'max'] as const).map(
    (end) => numberOf(cellWithRole(row, end)?.text) ?? widget[end] ?? usual[end],
  ) as [number, number];
  return { min, max, shareOf: (value) => clamp(((value ?? min) - min) / (max - min) || 0, 0, 1) };
}

export function meterProps(label: string, value: number | undefined, { min, max }: Scale): object {
  return {
    role: 'meter',
    'aria-label': label,
    'aria-valuenow': value,
    'aria-valuemin': min,
    'aria-valuemax': max,
  };
}
