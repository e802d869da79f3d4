const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const thisYears = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
  second: '2-digit',
});
const relative = new Intl.RelativeTimeFormat('en', { style: 'short' });

/** As devices, JSON and the charts' axes write them: a comma must not mean two things on one page. */
const NUMBER_LOCALE = 'en-US';

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** A device may send any 64-bit time, which is more than a date can hold. */
export function formatTime(ts: number): string {
  return Number.isNaN(new Date(ts).getTime()) ? String(ts) : dateTime.format(ts);
}

/** For a narrow table. This year's times leave the year out. */
export function formatShortTime(ts: number): string {
  return new Date(ts).getFullYear() === new Date().getFullYear()
    ? thisYears.format(ts)
    : formatTime(ts);
}

export function formatAge(ts: number, now: number): string {
  const ms = ts - now;
  const size = Math.abs(ms);
  if (size < 10_000) return 'just now';
  if (size < MINUTE_MS) return relative.format(Math.trunc(ms / 10_000) * 10, 'second');
  if (size < HOUR_MS) return relative.format(Math.trunc(ms / MINUTE_MS), 'minute');
  if (size < DAY_MS) return relative.format(Math.trunc(ms / HOUR_MS), 'hour');
  if (size < 30 * DAY_MS) return relative.format(Math.trunc(ms / DAY_MS), 'day');
  return new Date(ts).toLocaleDateString(undefined, { dateStyle: 'medium' });
}

// Making a format takes far longer than using one.
const numberFormat = (options: Intl.NumberFormatOptions): Intl.NumberFormat =>
  new Intl.NumberFormat(NUMBER_LOCALE, options);
const small = numberFormat({ maximumSignificantDigits: 3 });
const large = numberFormat({ maximumFractionDigits: 2 });
const exact = numberFormat({ maximumSignificantDigits: 21 });
const fixed: Intl.NumberFormat[] = [];

/** Without `decimals`, as many as it takes to tell small numbers from zero. */
export function formatNumber(value: number, decimals?: number | null): string {
  if (typeof decimals !== 'number') return (Math.abs(value) < 1 ? small : large).format(value);
  fixed[decimals] ??= numberFormat({
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
  });
  return fixed[decimals].format(value);
}

/** With every digit of a measured value. One that a double may have rounded is marked. */
export function formatExact(value: number): string {
  const digits = exact.format(value);
  return Math.abs(value) > Number.MAX_SAFE_INTEGER ? `≈${digits}` : digits;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 3);
  return `${formatNumber(bytes / 1000 ** power, power === 0 ? 0 : 1)} ${['B', 'kB', 'MB', 'GB'][power] ?? ''}`;
}

export function countOf(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}

const ACRONYMS =
  /\b(api|arn|aws|bcc|cc|csv|gcp|gps|html|http|id|js|json|mqtt|ota|qos|rest|rpc|sas|sms|smtp|sns|sqs|ssl|tbel|tls|ttl|url)\b/g;
const SPELLED_OUT: ReadonlyMap<string, string> = new Map([
  ['msg', 'message'],
  ['msgs', 'messages'],
  ['ts', 'timestamp'],
  ['lang', 'language'],
  ['secs', 'seconds'],
  ['ack', 'acknowledged'],
  ['unack', 'unacknowledged'],
  ['coap', 'CoAP'],
  ['func', 'function'],
  ['exc', 'exception'],
  ['iot', 'IoT'],
  ['lambda', 'Lambda'],
  ['oauth2', 'OAuth 2.0'],
  ['pubsub', 'Pub/Sub'],
  ['rabbitmq', 'RabbitMQ'],
  ['slack', 'Slack'],
  ['timeseries', 'time series'],
]);

/** `defaultTTL` as "Default TTL", and `SERVER_SCOPE` as "Server scope". */
export function humanize(identifier: string): string {
  const words = identifier
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replaceAll('_', ' ')
    .toLowerCase()
    .replace(/\w+/g, (word) => SPELLED_OUT.get(word) ?? word)
    .replace(ACRONYMS, (acronym) => acronym.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export const isBoolean = (text: unknown): boolean => text === 'true' || text === 'false';

/** What a value counts as on a chart or a gauge: a numeric string is its number, and a boolean 0 or 1. */
export function numberOf(text: unknown): number | undefined {
  if (isBoolean(text)) return Number(text === 'true');
  const value =
    typeof text === 'string' && /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(text)
      ? Number(text)
      : NaN;
  return Number.isFinite(value) ? value : undefined;
}

/** Whether it is how the server prints a number. `007` and `1.10` can only be text. */
export function isPrintedNumber(text: string): boolean {
  return /^-?(0|[1-9]\d*)(\.0|\.\d*[1-9])?(E-?\d+)?$/.test(text);
}

/** Indents JSON text without parsing it, so that its numbers stay as they were written. */
export function indentJson(text: string): string {
  if (!/^\s*[[{]/.test(text)) return text;
  let depth = 0;
  const line = (): string => `\n${'  '.repeat(Math.max(depth, 0))}`;
  return text.replace(/"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token === '{' || token === '[') return (depth++, token + line());
    if (token === '}' || token === ']') return (depth--, line() + token);
    if (token === ',') return token + line();
    return token === ':' ? ': ' : token.trim();
  });
}

export function personName(person: {
  firstName?: string | null;
  lastName?: string | null;
  email?: string | null;
}): string {
  return [person.firstName, person.lastName].filter(Boolean).join(' ') || (person.email ?? '');
}

/** The local time as a `datetime-local` input holds it. */
export function toLocalInput(ts: number): string {
  return new Date(ts - new Date(ts).getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** A figure beside a chart. Without `decimals`, with every digit. */
export function formatMeasure(value: number, unit = '', decimals?: number): string {
  const digits = decimals === undefined ? formatExact(value) : formatNumber(value, decimals);
  return unit ? `${digits} ${unit}` : digits;
}

/** The value, if the text is JSON. */
export function parseOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
