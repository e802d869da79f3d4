// Late and resent readings reach fields and alarm rules, while the database fails, and processes
// die and lose their partition.
import { onOwnClock, seeded, SEEDS, START } from '@thornbill/runtime/testing/simulation';
import { comparing, FieldWorld, latest, number, toSeries } from './testing/field-world.js';

const SPAN_MS = 5000;
const details = { alarmDetails: '${x}' };

const FIELDS = {
  double: {
    type: 'SIMPLE',
    arguments: { x: latest('x') },
    expression: '2x',
    output: toSeries('double'),
    useLatestTs: true,
  },
  sum: {
    type: 'SIMPLE',
    arguments: { a: latest('a'), b: latest('b') },
    expression: 'a + b',
    output: toSeries('sum'),
    useLatestTs: true,
  },
  copy: {
    type: 'SIMPLE',
    arguments: { b: latest('b') },
    expression: 'b',
    output: toSeries('copy'),
    useLatestTs: true,
  },
  rolling: {
    type: 'SCRIPT',
    arguments: { r: { refEntityKey: { key: 'x', type: 'TS_ROLLING' }, limit: 3 } },
    expression: 'return {ts: ctx.latestTs, values: {rolling: r.sum()}};',
    output: toSeries(),
  },
  spans: {
    type: 'ENTITY_AGGREGATION',
    arguments: { a: latest('a') },
    metrics: { span: { function: 'SUM', input: { type: 'key', key: 'a' } } },
    interval: { type: 'CUSTOM', tz: 'UTC', durationSec: SPAN_MS / 1000 },
    watermark: { duration: 3600 },
    output: toSeries(),
  },
  Hot: {
    type: 'ALARM',
    arguments: { x: latest('x') },
    createRules: {
      MAJOR: comparing(
        'x',
        number('GREATER', 10),
        { type: 'REPEATING', count: { staticValue: 2 } },
        details,
      ),
    },
    clearRule: comparing('x', number('LESS', 5), {}, details),
  },
};

/** What the readings give if each is applied once, in order. */
function modelOf(readings) {
  const [held, results, alarmLog] = [
    {},
    { double: new Map(), copy: new Map(), sum: new Map(), rolling: new Map() },
    [],
  ];
  const [window, ofA] = [[], new Map()];
  let [repeats, isActive] = [0, false];
  for (const { ts, key, value } of readings) {
    if (key === 'a') ofA.set(ts, value);
    if (ts <= held[key]?.ts) continue;
    held[key] = { ts, value };
    if (key === 'b') results.copy.set(ts, value);
    if (key !== 'x') {
      if (held.a && held.b)
        results.sum.set(Math.max(held.a.ts, held.b.ts), held.a.value + held.b.value);
      continue;
    }
    results.double.set(ts, 2 * value);
    window.push(value);
    results.rolling.set(
      ts,
      window.slice(-3).reduce((sum, each) => sum + each),
    );
    repeats = value > 10 ? repeats + 1 : 0;
    if (repeats >= 2)
      alarmLog.push(['Hot', isActive ? 'ALARM_UPDATED' : 'ALARM_CREATED', String(value)]);
    else if (value < 5 && isActive) alarmLog.push(['Hot', 'ALARM_CLEAR', String(value)]);
    isActive = repeats >= 2 || (isActive && value >= 5);
  }
  const span = new Map();
  for (const [ts, value] of ofA)
    span.set(ts - (ts % SPAN_MS), (span.get(ts - (ts % SPAN_MS)) ?? 0) + value);
  const sorted = (map) => [...map].sort(([a], [b]) => a - b);
  return {
    alarmLog,
    series: Object.fromEntries(
      Object.entries({ ...results, span }).map(([key, map]) => [key, sorted(map)]),
    ),
  };
}

test.each(SEEDS)("with seed %i, results and alarms equal a plain model's", (seed) =>
  onOwnClock(async () => {
    const random = seeded(seed);
    const world = new FieldWorld(random);
    const readings = [];
    const send = (reading) => {
      readings.push(reading);
      world.send(reading.ts, { [reading.key]: reading.value });
    };
    for (const ts of [3, 2, 1]) send({ ts: START - ts, key: 'x', value: 0 });
    await world.settle();
    for (const [name, configuration] of Object.entries(FIELDS))
      await world.save(name, configuration);
    await world.run(2000);

    // So that every seed has an alarm.
    for (const age of [2, 1]) send({ ts: Date.now() - age, key: 'x', value: 20 });

    const used = new Set();
    for (let step = 0; step < 150; step++) {
      const key = random.pick(['x', 'x', 'a', 'b']);
      const isLate = random.chance(0.2);
      // A late x is older than the rolling window reaches.
      const lateTs =
        key === 'x' ? START - 1000 - step : Math.max(START, Date.now() - random.below(20_000));
      const ts = isLate ? lateTs : Date.now();
      // History keeps only a reading's last receipt, so a resent b could make a late one look timely.
      const resent = random.pick(readings.slice(-5));
      if (random.chance(0.2) && resent.key !== 'b') send(resent);
      else if (!used.has(key + ts)) send({ ts, key, value: random.pick([1, 3, 7, 12, 15, 20]) });
      used.add(key + ts);
      await world.run(random.pick([0, 0, 2, 10, 60, 200, 900]));
      if (random.chance(0.1))
        world.restart({ isTakeover: random.chance(0.4), downMs: random.pick([0, 0, 12_000]) });
    }
    await world.run(200_000);
    await world.settle();

    const { alarmLog, series } = modelOf(readings);
    for (const key of ['double', 'rolling'])
      series[key] = series[key].filter(([ts]) => ts >= START - 1);
    expect(world.errors.filter((error) => !/^Required arguments/.test(error))).toEqual([]);
    expect(world.alarmLog).toEqual(alarmLog);
    expect(Object.fromEntries(Object.keys(series).map((key) => [key, world.series(key)]))).toEqual(
      series,
    );
    expect(Math.min(world.kills, alarmLog.length)).toBeGreaterThan(0);
  }),
);
