import { DateTime } from 'luxon';
import { meter } from '../meter.js';
import {
  type Builtin,
  Host,
  intOf,
  isNumeric,
  type Methods,
  numberOf,
  stringOf,
  type Value,
} from '../values.js';
import { statics } from './numbers.js';

interface Moment {
  time: DateTime;
}

/** Calendars are slow beside a statement. */
const STEPS = 100;
const UNITS = {
  FullYear: 'year',
  Month: 'month',
  Date: 'day',
  Hours: 'hour',
  Minutes: 'minute',
  Seconds: 'second',
  Milliseconds: 'millisecond',
} as const;
const PARTS = Object.values(UNITS);

function valid(time: DateTime): DateTime {
  meter.spend(STEPS);
  if (!time.isValid) throw new Error(`The date is invalid: ${time.invalidExplanation ?? ''}`);
  return time;
}

function fromText(
  text: Value | undefined,
  pattern?: Value,
  locale: Value = 'en-US',
  zone?: Value,
): DateTime {
  const source = stringOf(text).slice(0, 100);
  if (pattern === undefined)
    return (
      [DateTime.fromISO(source), DateTime.fromRFC2822(source)].find((time) => time.isValid) ??
      DateTime.fromSQL(source)
    );
  const format = stringOf(pattern)
    .slice(0, 100)
    .replace(/X{3}|x{3}/, 'ZZ')
    .replace(/X+|(?<!Z)Z(?!Z)/, 'ZZZ');
  // Luxon matches with a backtracking expression, which fields that are repeated make exponential.
  const fields = format.replace(/'[^']*'/g, ' ').match(/([a-z])\1*/gi) ?? [];
  if (new Set(fields.map((field) => field.charAt(0))).size < fields.length)
    throw new Error('A date pattern may have each field only once');
  return DateTime.fromFormat(source, format, {
    locale: stringOf(locale),
    zone: zone === undefined ? undefined : stringOf(zone),
  });
}

/** Months run from 1 to 12, and a part out of range is an error. */
function fromParts(args: readonly Value[], defaultZone?: string): DateTime {
  const zone = args.find((each) => typeof each === 'string') ?? defaultZone;
  const parts = args
    .filter(isNumeric)
    .slice(0, PARTS.length)
    .map((part, index) => [PARTS[index], intOf(part)]);
  return DateTime.fromObject(Object.fromEntries(parts) as object, { zone });
}

function zoned(time: DateTime, zone: Value | undefined): DateTime {
  return valid(zone === undefined ? time : time.setZone(stringOf(zone)));
}

function localised(format: Intl.DateTimeFormatOptions): Methods<Moment>[string] {
  return ({ time }, locale = 'en-US', zone) => (
    meter.spend(20 * STEPS),
    zoned(time, zone).toLocaleString(format, { locale: stringOf(locale) })
  );
}

const iso = ({ time }: Moment): string =>
  valid(time).toUTC().toISO({ suppressMilliseconds: true }) ?? '';
const millis = ({ time }: Moment): bigint => BigInt(time.toMillis());

const accessors = ['', 'UTC'].flatMap((utc) => {
  const local = ({ time }: Moment): DateTime => valid(utc ? time.toUTC() : time);
  return [
    [`get${utc}Day`, (moment: Moment) => local(moment).weekday],
    ...Object.entries(UNITS).flatMap(([name, unit]) => [
      [`get${utc}${name}`, (moment: Moment) => local(moment).get(unit)],
      [
        `set${utc}${name}`,
        (moment: Moment, ...values: Value[]) => {
          const time = local(moment);
          const parts = PARTS.map(
            (part, index) => values[index - PARTS.indexOf(unit)] ?? time.get(part),
          );
          moment.time = valid(fromParts(parts, time.zoneName ?? undefined)).toLocal();
          return millis(moment);
        },
      ],
    ]),
  ];
});

const adders = ['Years', 'Months', 'Weeks', 'Days', 'Hours', 'Minutes', 'Seconds', 'Nanos'].map(
  (name) => [
    `add${name}`,
    (moment: Moment, amount: Value) => {
      moment.time = valid(
        moment.time.plus(
          name === 'Nanos'
            ? Math.trunc(numberOf(amount) / 1e6)
            : { [name.toLowerCase()]: intOf(amount) },
        ),
      );
      return null;
    },
  ],
);

const DATE_METHODS: Methods<Moment> = {
  ...(Object.fromEntries([...accessors, ...adders]) as Methods<Moment>),
  getTime: millis,
  valueOf: millis,
  setTime: (moment, ms) => (
    (moment.time = valid(DateTime.fromMillis(numberOf(ms)))),
    millis(moment)
  ),
  getTimezoneOffset: ({ time }) => -time.offset | 0,
  toISOString: iso,
  toJSON: iso,
  toUTCString: ({ time }) => valid(time).toHTTP(),
  toDateString: localised(DateTime.DATE_HUGE),
  toTimeString: localised(DateTime.TIME_WITH_LONG_OFFSET),
  toLocaleString: localised(DateTime.DATETIME_SHORT_WITH_SECONDS),
  toLocaleDateString: localised(DateTime.DATE_SHORT),
  toLocaleTimeString: localised(DateTime.TIME_WITH_SECONDS),
};

export const newDate: Builtin = (...args) => {
  const [first] = args;
  let time: DateTime = DateTime.now();
  if (typeof first === 'string') time = fromText(...(args as [Value]));
  else if (first !== undefined)
    time = args.length === 1 ? DateTime.fromMillis(numberOf(first)) : fromParts(args);
  const moment = { time: valid(time).toLocal() };
  return new Host(DATE_METHODS, moment, () => iso(moment));
};

export const DATE_CLASS = statics('Date', {
  now: () => BigInt(Date.now()),
  UTC: (...args) => millis({ time: valid(fromParts(args, 'utc')) }),
  parse: (text, pattern) => {
    meter.spend(STEPS);
    const time = fromText(text, pattern);
    return time.isValid ? millis({ time }) : -1n;
  },
});
