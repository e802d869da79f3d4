import { onOwnClock, START } from '@thornbill/runtime/testing/simulation';
import {
  attribute,
  comparing,
  FieldWorld,
  latest,
  number,
  toSeries,
} from './testing/field-world.js';

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const X = { x: latest('x') };
const alarm = (MAJOR, more = {}) => ({
  type: 'ALARM',
  arguments: X,
  createRules: { MAJOR },
  ...more,
});
const simple = (args, expression, more = {}) => ({
  type: 'SIMPLE',
  arguments: args,
  expression,
  output: toSeries('y'),
  ...more,
});
const above = (limit, ...rest) => comparing('x', number('GREATER', limit), ...rest);
const changes = (world) => world.alarmLog.map(([, change]) => change);
const values = (world, key = 'y') => world.series(key).map(([, value]) => value);

// Receive times never go back, so each test starts after the one before.
let now = START;
const inWorld = (name, work) =>
  test(name, () => onOwnClock(() => work(new FieldWorld(), Date.now()), (now += 10 * DAY)));

async function feed(world, key, ...numbers) {
  for (const value of numbers) {
    world.send(Date.now(), { [key]: value });
    await world.run(200);
  }
}

inWorld(
  'a calm reading of an alarm rule, and one of a field with one series, writes no state',
  async (world) => {
    await world.save('Hot', alarm(above(10), { clearRule: comparing('x', number('LESS', 0)) }));
    await world.save('y', simple(X, 'x'));
    await feed(world, 'x', 1);
    const { stateWrites } = world;
    await feed(world, 'x', 2, 3, 4);
    expect([world.stateWrites, values(world)]).toEqual([stateWrites, [1, 2, 3, 4]]);
  },
);

inWorld('after a restart, a new threshold meets the latest reading', async (world) => {
  const limit = { ...number('GREATER', null), value: { dynamicValueArgument: 'limit' } };
  await world.save(
    'Hot',
    alarm(comparing('x', limit, {}, { alarmDetails: '${x}' }), {
      arguments: { ...X, limit: attribute('limit', { defaultValue: '50' }) },
    }),
  );
  await feed(world, 'x', 1, 30);
  await world.run(10_000);
  world.restart();
  world.send(Date.now(), { limit: 20 }, 'SERVER_SCOPE');
  await world.run(200);
  expect(world.alarmLog).toEqual([['Hot', 'ALARM_CREATED', '30']]);
});

inWorld('a reading from the future hides no current one', async (world, start) => {
  await world.save('y', simple(X, 'x'));
  await world.run(200);
  world.send(start + 365 * DAY, { x: 1 });
  await world.run(200);
  await feed(world, 'x', 2);
  expect(values(world)).toEqual([1, 2]);
});

inWorld('values that were fed in without being stored outlive a restart', async (world) => {
  const r = { refEntityKey: { key: 'x', type: 'TS_ROLLING' }, limit: 5 };
  await world.save('y', {
    type: 'SCRIPT',
    arguments: { r },
    expression: 'return {y: r.sum()};',
    output: toSeries(),
  });
  for (const x of [1, 2, 4]) {
    world.send(Date.now(), { x }, 'TIME_SERIES', { isUnstored: true });
    await world.run(500);
    world.restart();
  }
  expect(values(world)).toEqual([1, 3, 7]);
});

inWorld('a duration goes on through a restart, and needs no second reading', async (world) => {
  await world.save(
    'Long',
    alarm(above(10, { type: 'DURATION', unit: 'MINUTES', value: { staticValue: 10 } })),
  );
  await feed(world, 'x', 20);
  await world.run(9 * MINUTE);
  world.restart();
  expect(changes(world)).toEqual([]);
  await world.run(2 * MINUTE);
  expect(changes(world)).toEqual(['ALARM_CREATED']);
});

inWorld('readings that waited in the queue are judged by when they came', async (world) => {
  await world.save(
    'Long',
    alarm(above(10, { type: 'DURATION', unit: 'MINUTES', value: { staticValue: 10 } })),
  );
  await world.run(200);
  world.restart({ downMs: HOUR });
  await feed(world, 'x', 20, 5);
  await world.run(2 * HOUR);
  await world.settle();
  expect(changes(world)).toEqual([]);
});

const silent = alarm(
  comparing('x', { type: 'NO_DATA', unit: 'MINUTES', duration: { staticValue: 10 } }),
);

inWorld("the platform's downtime is not a device's silence", async (world) => {
  await world.save('Silent', silent);
  await feed(world, 'x', 1);
  await world.run(4 * MINUTE);
  world.outages.push([Date.now(), Date.now() + HOUR]);
  world.restart({ downMs: HOUR });
  await world.run(HOUR + 5 * MINUTE);
  expect(changes(world)).toEqual([]);
  await world.run(2 * MINUTE);
  expect(changes(world)).toEqual(['ALARM_CREATED']);
});

inWorld(
  'a silence that lasts costs nothing, and is raised again after somebody clears it',
  async (world) => {
    await world.save('Silent', silent);
    await feed(world, 'x', 1);
    await world.run(11 * MINUTE);
    const { stateWrites } = world;
    await world.run(HOUR);
    expect(world.stateWrites).toBe(stateWrites);
    world.clearByHand('Silent');
    await world.run(2 * MINUTE);
    expect(changes(world)).toEqual(['ALARM_CREATED', 'ALARM_CREATED']);
  },
);

inWorld("a former customer's readings raise no alarm, and count for none", async (world, start) => {
  await world.save('Hot', alarm(above(10), { arguments: { ...X, k: attribute('k') } }));
  await world.save('Twice', alarm(above(10, { type: 'REPEATING', count: { staticValue: 2 } })));
  await world.save(
    'Long',
    alarm(above(10, { type: 'DURATION', unit: 'MINUTES', value: { staticValue: 10 } })),
  );
  await world.run(200);
  await feed(world, 'x', 20);
  await world.run(9 * MINUTE);
  world.changeCustomer();
  world.send(Date.now(), { k: 1 }, 'SERVER_SCOPE');
  world.send(start + MINUTE, { x: 30 });
  await world.run(2 * MINUTE);
  expect(world.alarmLog).toEqual([]);
  const raised = () => [...world.alarms.keys()];
  await feed(world, 'x', 40);
  expect(raised()).toEqual(['Hot']);
  await feed(world, 'x', 50);
  await world.run(9 * MINUTE);
  expect(raised()).toEqual(['Hot', 'Twice']);
  await world.run(2 * MINUTE);
  expect(raised()).toEqual(['Hot', 'Twice', 'Long']);
});

inWorld('a change of customer neither starts nor ends a silence', async (world) => {
  await world.save('Silent', { ...silent, arguments: { x: latest('x', { defaultValue: '0' }) } });
  await world.run(8 * MINUTE);
  await feed(world, 'x', 1);
  await world.run(MINUTE);
  world.changeCustomer();
  await world.run(8 * MINUTE);
  expect(changes(world)).toEqual([]);
  await world.run(2 * MINUTE);
  expect(changes(world)).toEqual(['ALARM_CREATED']);
});

inWorld('a late reading is late after a crash too', async (world, start) => {
  await world.save('Hot', alarm(above(10)));
  await world.save('y', simple(X, 'x', { useLatestTs: true }));
  await world.run(200);
  await feed(world, 'x', 1, 2);
  await world.settle();
  world.restart();
  world.send(start + 300, { x: 30 });
  world.send(start + 301, { x: 31 });
  world.send(Date.now(), { x: 3 });
  world.send(Date.now() + 1, { x: 4 });
  await world.settle();
  expect([changes(world), values(world)]).toEqual([[], [1, 2, 3, 4]]);
});

inWorld(
  'a slice of a backfill ends at 10,000 results, and the next goes on from there',
  async (world) => {
    const expression = `var all = [];
    for (var i = 0; i < 4000; i++) { all.add({ts: x * 4000 + i, values: {y: i}}); }
    return all;`;
    const field = await world.save('y', {
      type: 'SCRIPT',
      arguments: X,
      expression,
      output: toSeries(),
    });
    for (const x of [0, 1, 2, 3]) world.send(10 + x, { x });
    const first = await world.sliceOfBackfill(field, { startTs: 0, endTs: 100 });
    const second = await world.sliceOfBackfill(field, { startTs: first.doneTs, endTs: 100 });
    expect(
      [first, second].map(({ samples, doneTs }) => [samples.length, samples[0].ts, doneTs]),
    ).toEqual([
      [12_000, 0, 13],
      [4000, 12_000, 100],
    ]);
  },
);

inWorld('no text of a device prevents its alarm', async (world) => {
  const text = { type: 'STRING', operation: 'NOT_EQUAL', value: { staticValue: 'ok' } };
  await world.save('Odd', alarm(comparing('x', text, {}, { alarmDetails: 'Says ${x}' })));
  await feed(world, 'x', '$5 <b>{{a}}');
  expect(world.alarmLog).toEqual([['Odd', 'ALARM_CREATED', 'Says $5 < b>{ {a}}']]);
});

inWorld(
  "a script's text that no store can hold is mended, or fails with its reason",
  async (world) => {
    const expression = String.raw`return {y: x == 1 ? "a\u0000" : "b\ud800"};`;
    await world.save('y', { type: 'SCRIPT', arguments: X, expression, output: toSeries() });
    await feed(world, 'x', 1, 2);
    expect(world.errors).toContainEqual(expect.stringContaining('NUL character'));
    expect(values(world)).toEqual(['b\ufffd']);
  },
);

const hourly = {
  type: 'ENTITY_AGGREGATION',
  arguments: X,
  metrics: { y: { function: 'SUM', input: { type: 'key', key: 'x' }, defaultValue: -1 } },
  interval: { type: 'HOUR', tz: 'UTC' },
  output: toSeries(),
};

inWorld(
  'intervals that closed while nothing ran are written, with the readings that had waited',
  async (world, start) => {
    await world.save('hourly', hourly);
    await feed(world, 'x', 1);
    world.restart({ downMs: 3 * HOUR });
    await feed(world, 'x', 2);
    await world.run(3.5 * HOUR);
    expect(world.series('y')).toEqual([
      [start, 3],
      [start + HOUR, -1],
      [start + 2 * HOUR, -1],
    ]);
  },
);

inWorld(
  'a late value rewrites its interval within the watermark, and not after',
  async (world, start) => {
    await world.save('hourly', { ...hourly, watermark: { duration: 600 } });
    await world.run(HOUR + 5 * MINUTE);
    world.send(start + 1, { x: 5 });
    await world.run(10 * MINUTE);
    world.send(start + 2, { x: 7 });
    await world.run(10 * MINUTE);
    expect(world.series('y')).toEqual([[start, 5]]);
  },
);

inWorld(
  "a counter's increases add up to the whole, however late its readings come",
  async (world, start) => {
    const input = { type: 'key', key: 'x' };
    const metrics = { y: { function: 'INCREASE', input }, sum: { function: 'SUM', input } };
    await world.save('hourly', { ...hourly, metrics });
    for (const hour of [0, 1]) {
      await world.run(hour * HOUR + 2000);
      world.send(start + hour * HOUR, { x: hour * 10 });
    }
    await world.run(2 * MINUTE);
    expect(values(world)).toEqual([10]);

    await world.run(3 * HOUR);
    world.send(start + 4 * HOUR, { x: 40 });
    await world.run(2 * MINUTE);
    expect(values(world)).toEqual([10, 30]);

    world.send(start + 1.5 * HOUR, { x: 15 });
    await world.run(200);
    world.restart();
    await world.run(2 * MINUTE);
    expect(world.series('y')).toEqual([
      [start, 10],
      [start + HOUR, 5],
      [start + 3 * HOUR, 25],
    ]);
    expect(values(world, 'sum')).toEqual([0, 10]);
  },
);

inWorld("purging a counter's oldest readings keeps their increases", async (world, start) => {
  const metrics = { y: { function: 'INCREASE', input: { type: 'key', key: 'x' } } };
  await world.save('hourly', { ...hourly, metrics, watermark: { duration: 0 } });
  for (const x of [10, 20, 40, 70]) {
    await world.run(x === 10 ? MINUTE : HOUR);
    await feed(world, 'x', x);
  }
  await world.run(HOUR);
  world.deleteReadings('x', 0, start + 2 * HOUR);
  await world.run(2 * MINUTE);
  world.deleteReadings('x', start + 2 * HOUR, start + 3 * HOUR);
  await world.run(2 * MINUTE);
  expect(values(world)).toEqual([0, 10, 20, 30]);
});

inWorld('an interval that loses its only reading loses its result', async (world, start) => {
  const input = { type: 'key', key: 'x' };
  const metrics = { y: { function: 'INCREASE', input }, sum: { function: 'SUM', input } };
  const more = { watermark: { duration: 3600 }, produceIntermediateResult: true };
  await world.save('hourly', { ...hourly, metrics, ...more });
  for (const x of [10, 20, 30, 40]) {
    await world.run(x === 10 ? MINUTE : HOUR);
    await feed(world, 'x', x);
  }
  await world.run(10 * MINUTE);
  expect([values(world), values(world, 'sum')]).toEqual([
    [0, 10, 10, 10],
    [10, 20, 30, 40],
  ]);
  world.deleteReadings('x', start + HOUR, start + DAY);
  await world.run(200);
  world.restart();
  await world.run(2 * MINUTE);
  // The watermark has passed the second hour, which only an increase ignores.
  expect([values(world), values(world, 'sum')]).toEqual([[0], [10, 20]]);
});

test.each([
  [simple(X, 'x +* ('), 'cannot be read at "* ("'],
  [simple(X, `${'('.repeat(1900)}x`), 'nested over 100 deep'],
  [simple(X, 'x + z'), 'cannot be read at "z"'],
  [
    simple({ x: { refEntityKey: { key: 'x', type: 'TS_ROLLING' } } }, 'x'),
    'Only a script can have a rolling argument',
  ],
  [
    { type: 'SCRIPT', arguments: X, expression: 'return {y: twice(x)};', output: toSeries() },
    'There is no function twice',
  ],
  [alarm(comparing('z', number('LESS', 0))), "reads 'z', which is no argument"],
])('a field that cannot work says why: %#', (configuration, problem) =>
  onOwnClock(async () => {
    expect((await new FieldWorld().save('f', configuration)).problems).toEqual([
      expect.stringContaining(problem),
    ]);
  }),
);
