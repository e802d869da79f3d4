// The values that a script is tested with. They are kept as text, which tells `5.0` from `5`.
import { numberOf } from '../ui/format.js';
import type { Argument, Arguments } from './field-model.js';

const DEFAULT_WINDOW_MS = 900_000;

export interface Sample {
  /** One value or, of a rolling argument, numbers with commas between them. */
  readonly text: string;
  /** Of the values that it was filled with. */
  readonly times: readonly number[];
}

export type Samples = Readonly<Record<string, Sample | undefined>>;

interface Point {
  ts?: unknown;
  value?: unknown;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** A text has quotes only if it would be read as something else without. */
const textOf = (value: unknown): string =>
  typeof value === 'string' && value !== '' && !isJson(value)
    ? value
    : JSON.stringify(value ?? null);

/** From an argument as a debug event has it, parsed by `parseExactly`. */
export function sampleOf(argument: Point & { values?: Point[] }): Sample {
  const points = argument.values ?? [argument];
  return {
    text: points.map(({ value }) => textOf(value)).join(', '),
    times: points.map(({ ts }) => Number(JSON.stringify(ts))),
  };
}

function argumentText(
  name: string,
  argument: Argument,
  sample: Sample | undefined,
  now: number,
): string {
  const { text = '', times = [] } = sample ?? {};
  if (argument.refEntityKey.type !== 'TS_ROLLING') {
    const given = text.trim() === '' ? (argument.defaultValue ?? '') : text;
    if (given.trim() === '') throw new Error(`Give ${name} a value to test with.`);
    const value = isJson(given) ? given : JSON.stringify(given);
    return `{"type":"SINGLE_VALUE","ts":${times.at(-1) ?? now},"value":${value}}`;
  }
  const parts = text.split(/[,;\s]+/).filter(Boolean);
  const windowMs = argument.timeWindow || DEFAULT_WINDOW_MS;
  const values = parts.map((part, index) => ({
    // Typed values are spread over the window.
    ts:
      times.length === parts.length
        ? times[index]
        : Math.round(now - windowMs * (1 - (index + 1) / parts.length)),
    value: numberOf(part) ?? null,
  }));
  const endTs = Math.max(now, values.at(-1)?.ts ?? 0);
  const startTs = Math.min(now - windowMs, values[0]?.ts ?? now);
  return JSON.stringify({ type: 'TS_ROLLING', timeWindow: { startTs, endTs }, values });
}

/** The body of a `testScript` request. */
export function trialText(
  expression: string,
  all: Arguments,
  samples: Samples,
  now: number,
  isFormula = false,
): string {
  const members = Object.entries(all).map(
    ([name, argument]) =>
      `${JSON.stringify(name)}:${argumentText(name, argument, samples[name], now)}`,
  );
  const type = isFormula ? '"type":"SIMPLE",' : '';
  return `{${type}"expression":${JSON.stringify(expression)},"arguments":{${members.join()}}}`;
}
