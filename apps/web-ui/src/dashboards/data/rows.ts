// A widget's entities with their values, and those values as people and functions get them.
import type { EntityRef, Key, KeyRole } from '@thornbill/dashboards';
import {
  formatExact,
  formatNumber,
  isBoolean,
  isPrintedNumber,
  numberOf,
} from '../../ui/format.js';
import { hasMarkup, shield, shieldMarkup, unshield } from '../html/shield.js';
import type { Arguments } from '../sandbox/sandbox.js';
import { isShown, labelOf } from './keys.js';

export interface Cell {
  readonly key: Key;
  readonly ts?: number | undefined;
  /** Undefined without a value. */
  readonly text?: string | undefined;
  /** Set if the key's function has made HTML of it. */
  readonly html?: string | undefined;
}

export interface Row {
  readonly id: string;
  /** The place of its source in the widget. */
  readonly source: number;
  /** A row of counts has none. */
  readonly entity?: EntityRef | undefined;
  readonly name: string;
  readonly label: string;
  readonly cells: readonly Cell[];
}

export const shownCells = (row: Row): Cell[] => row.cells.filter(({ key }) => isShown(key));

export function cellWithRole(row: Row | undefined, role: KeyRole): Cell | undefined {
  return row?.cells.find(({ key }) => key.role === role);
}

/** The server sorts a page only when its entities change. Rows without a number keep their places. */
export function inOrder(
  rows: readonly Row[],
  isSorted: (key: Key) => boolean,
  direction: 'ASC' | 'DESC',
): Row[] {
  const numbers = rows.map(({ cells }) => numberOf(cells.find(({ key }) => isSorted(key))?.text));
  const sorted = rows
    .flatMap((row, at) => (numbers[at] === undefined ? [] : { row, number: numbers[at] }))
    .sort((a, b) => (direction === 'ASC' ? 1 : -1) * (a.number - b.number));
  return rows.map((row, at) => (numbers[at] === undefined ? row : (sorted.shift()?.row ?? row)));
}

/** A 64-bit integer would lose its last digits. */
function roundable(text: string | undefined): number | undefined {
  const number = isBoolean(text) ? undefined : numberOf(text);
  return number !== undefined && Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : undefined;
}

/** A text such as `1.10` or `007` is no number, and stays as it is unless decimals are asked for. */
export function shownText({ text, key: { decimals } }: Cell): string | undefined {
  const number = roundable(text);
  if (text === undefined || number === undefined) return text;
  if (decimals !== undefined) return formatNumber(number, decimals);
  return isPrintedNumber(text) ? formatExact(number) : text;
}

/** A unit belongs only to a number. */
export function unitOf({ text, key }: Cell): string {
  return numberOf(text) === undefined || isBoolean(text) ? '' : (key.unit ?? '');
}

export function textWithUnit(cell: Cell): string | undefined {
  const text = shownText(cell);
  return text === undefined ? undefined : `${text} ${unitOf(cell)}`.trim();
}

/** As ThingsBoard passes it: a number if it looks like one, and otherwise text, even `true`. */
export function argumentOf(text: string | undefined): string | number {
  const number = isBoolean(text) ? undefined : numberOf(text);
  return number ?? shieldMarkup(text ?? '');
}

/** The cell with what a function has made of its value. */
export function withResult(cell: Cell, result: unknown): Cell {
  if (result === undefined || result === null) return { ...cell, text: undefined };
  const text = typeof result === 'string' ? result : JSON.stringify(result);
  if (!hasMarkup(text)) return { ...cell, text: unshield(text) };
  return { ...cell, html: text, text: unshield(text.replace(/<[^<>]*>/g, '')) };
}

/** A row as a function's argument: each value under its key's name and label. */
export function dataOf(row: Row): Arguments {
  const name = shieldMarkup(row.name);
  const data: Record<string, unknown> = {
    entityName: name,
    deviceName: name,
    entityLabel: shieldMarkup(row.label),
    entityId: row.entity?.id,
    entityType: row.entity?.entityType,
  };
  for (const { key, ts = 0, text } of row.cells) {
    const label = labelOf(key, row);
    data[label] = data[key.name] = argumentOf(text);
    data[`${label}|ts`] = data[`${key.name}|ts`] = ts;
  }
  return data;
}

/** Puts a row's values into an owner's text, where they can be nothing but text. */
export function filled(template: string, row: Row | undefined, all = row?.cells ?? []): string {
  const own = new Map([
    ['entityName', row?.name],
    ['deviceName', row?.name],
    ['entityLabel', row?.label],
    ['entityType', row?.entity?.entityType],
    ['entityId', row?.entity?.id],
  ]);
  return template.replace(
    /\$\{([^{}]+?)(?::(\d{1,2}))?\}/g,
    (_, name: string, decimals?: string) => {
      const cell =
        (/^#\d+$/.test(name) ? all[Number(name.slice(1))] : undefined) ??
        all.find(({ key }) => labelOf(key, row) === name) ??
        all.find(({ key }) => key.name === name);
      if (!cell) return shield(own.get(name) ?? '');
      if (cell.html !== undefined) return cell.html;
      const digits = decimals === undefined ? cell.key.decimals : Number(decimals);
      // Without separators, since a number may stand in a style.
      const number = digits === undefined ? undefined : roundable(cell.text);
      return shield(number?.toFixed(digits) ?? cell.text ?? '');
    },
  );
}
