// What nodes remember: across a restart or a move of the partition, and when a message comes twice.
import { jest } from '@jest/globals';
import { AlarmService, DeviceProfileService } from '@thornbill/entities';
import { nextReceiveTimeUs, whenDone } from '@thornbill/runtime';
import { eventually } from '@thornbill/runtime/testing';
import { AttributeStore, TimeSeriesStore } from '@thornbill/telemetry';
import { randomUUID } from 'node:crypto';
import { openStoredNodes } from './testing/stored-nodes.js';

let world;
beforeAll(async () => {
  world = await openStoredNodes();
}, 60_000);
afterAll(() => world.close());

const at = (ts) => ({ metadata: { ts: String(ts) } });
const activeAlarm = ({ originator }, type = 'Hot') =>
  world.get(AlarmService).findActive(world.scope, originator, type);

async function inOrder(inputs, run) {
  const outputs = [];
  for (const input of inputs) outputs.push(await run(input));
  return outputs;
}

describe('calculate delta', () => {
  const start = (settings = {}) =>
    world.node('metadata.CalculateDeltaNode', { inputValueKey: 'n', ...settings });

  test('gives a replayed reading its first delta, and the next reading a right one', async () => {
    const node = await start({ addPeriodBetweenMsgs: true });
    const readings = [10, 13, 20].map((n) => node.reading({ n }, at(n)));
    const first = await Promise.all(readings.map(node.run));
    expect(first.map(({ data }) => JSON.parse(data).delta)).toEqual([0, 3, 7]);
    await node.restart();
    expect(await Promise.all(readings.map(node.run))).toEqual(first);
    expect((await node.send({ n: '21.5' }, at(25))).data).toBe(
      '{"n":"21.5","delta":1.5,"periodInMs":5}',
    );
  });

  test('does so for a long burst, replayed in any order', async () => {
    const node = await start();
    const readings = Array.from({ length: 200 }, (_, n) => node.reading({ n: n * n }, at(n)));
    const first = await Promise.all(readings.map(node.run));
    await node.restart();
    expect(await Promise.all(readings.toReversed().map(node.run))).toEqual(first.toReversed());
  });

  test('adds nothing for a reading that is sent again or late, and replaces no stored delta', async () => {
    const node = await start();
    const store = world.get(TimeSeriesStore);
    const deltas = [];
    for (const [ts, n] of [
      [1, 100],
      [3, 110],
      [3, 110],
      [2, 105],
      [3, 111],
      [4, 120],
      [3, 110],
    ]) {
      const { data, receivedUs } = await node.send({ n }, at(ts));
      const values = new Map(Object.entries(JSON.parse(data)));
      deltas.push(values.get('delta'));
      await whenDone((done) => store.save({ ...node.owner, ts, receivedUs, values }, done));
    }
    expect(deltas).toEqual([0, 10, 0, 0, undefined, 10, 0]);
    const stored = await store.range(node.owner, 'delta', {
      startTs: 0,
      endTs: 9,
      limit: 9,
      order: 'ASC',
    });
    expect(stored.map(({ value }) => value)).toEqual([0, 0, 10, 10]);
    expect((await node.send({ n: 100, again: true }, at(1))).data).toBe('{"n":100,"again":true}');
  });

  const deltasOf = async (node, readings) =>
    (await inOrder(readings, node.run)).map(({ data }) => JSON.parse(data).delta);

  test.each([
    ['one stamped years ahead', (now) => [now - 9000, now + 1e11, now - 7000, now - 6000]],
    ['a change to seconds', (now) => [now - 9000, now - 8000, 1.7e9, 1.7e9 + 1]],
  ])('goes on after %s', async (_, stampsAt) => {
    const node = await start();
    const readings = stampsAt(Date.now()).map((ts, n) => node.reading({ n }, at(ts)));
    expect(await deltasOf(node, readings)).toEqual([0, 1, 1, 1]);
  });

  test('counts the elements of one upload that share a timestamp', async () => {
    const node = await start();
    const readings = [1, 3, 6].map((n) => node.reading({ n }, { ...at(5), ts: 7 }));
    expect(await deltasOf(node, readings)).toEqual([0, 2, 3]);
  });

  test('adds what lay before the first reading that it saw, if an older one follows', async () => {
    const node = await start();
    const readings = [30, 40, 10, 20].map((n) => node.reading({ n }, at(n)));
    expect(await deltasOf(node, readings)).toEqual([0, 10, 20, 0]);
  });

  test('without its cache, starts from the stored point before the reading', async () => {
    const node = await start({ useCache: false, round: 1 });
    for (const ts of [1, 2, 3])
      await whenDone((done) =>
        world
          .get(TimeSeriesStore)
          .save({ ...node.owner, ts, receivedUs: ts, values: new Map([['n', ts * 1.26]]) }, done),
      );
    expect(JSON.parse((await node.send({ n: 2.52 }, at(2))).data).delta).toBe(1.3);
  });

  test('has other outputs for other messages, zeros and falls', async () => {
    const node = await start({ excludeZeroDeltas: true });
    expect(await inOrder([{ m: 1 }, { n: 5 }, { n: 4 }, { n: 'x' }], node.send)).toMatchObject([
      { label: 'Other' },
      { label: 'Success', data: '{"n":5}' },
      { label: 'Failure', error: 'Delta value is negative!' },
      { label: 'Failure', error: 'n is no number' },
    ]);
  });
});

describe('gps geofencing events', () => {
  const metadata = { ss_perimeter: '[[0,0],[0,2],[2,2],[2,0]]' };
  const position = (node, [ts, latitude]) =>
    node.reading({ latitude, longitude: 1 }, { ts, metadata });
  const labels = async (node, inputs) =>
    (await inOrder(inputs, node.run)).map(({ label }) => label);

  test('tell each crossing once, also after a restart, and again for a replay', async () => {
    const node = await world.node('geo.TbGpsGeofencingActionNode');
    const inputs = [
      [1, 1],
      [2, 1],
      [3, 5],
      [4, 5],
    ].map((each) => position(node, each));
    expect(await labels(node, inputs)).toEqual(['Entered', 'Inside', 'Left', 'Outside']);
    await node.restart();
    expect(await labels(node, [...inputs, position(node, [5, 5])])).toEqual([
      'Entered',
      'Inside',
      'Left',
      'Outside',
      'Outside',
    ]);
  });

  test('can tell a stay only once, after its minimum', async () => {
    const node = await world.node('geo.TbGpsGeofencingActionNode', {
      reportPresenceStatusOnEachMessage: false,
    });
    const inputs = [
      [0, 1],
      [60_000, 1],
      [60_001, 1],
      [200_000, 1],
      [200_001, 5],
      [300_000, 5],
    ].map((each) => position(node, each));
    expect(await labels(node, inputs)).toEqual([
      'Entered',
      'Success',
      'Inside',
      'Success',
      'Left',
      'Outside',
    ]);
  });
});

describe('math function', () => {
  const start = (settings) => world.node('math.TbMathNode', settings);
  const result = (fields) => ({
    result: { type: 'MESSAGE_BODY', key: 'r', resultValuePrecision: 2, ...fields },
  });

  test.each([
    [{}, { data: '{"temperature":"100","temperatureCelsius":37.78}' }],
    [result({ resultValuePrecision: 0 }), { data: '{"temperature":"100","r":37}' }],
    [
      { ...result({ type: 'MESSAGE_METADATA', key: 'r${ts}' }), operation: 'SQRT' },
      { metadata: { r5: '10.0' } },
    ],
    [{ ...result(), operation: 'CEIL' }, { data: '{"temperature":"100","r":100}' }],
    [
      {
        ...result(),
        customFunction: 'a + b + c',
        arguments: [
          { name: 'a', type: 'CONSTANT', key: '0.5' },
          { name: 'b', type: 'MESSAGE_METADATA', key: 'ts' },
          { name: 'c', type: 'TIME_SERIES', key: 'none', defaultValue: 10 },
        ],
      },
      { data: '{"temperature":"100","r":15.5}' },
    ],
    [{ customFunction: 'x / 0' }, { error: 'The result is Infinity' }],
    [
      { arguments: [{ name: 'x', type: 'ATTRIBUTE', key: 'none', defaultValue: null }] },
      { error: 'none is missing' },
    ],
  ])('with %j', async (settings, expected) => {
    expect(await (await start(settings)).send({ temperature: '100' }, at(5))).toMatchObject(
      expected,
    );
  });

  test.each(['ATTRIBUTE', 'TIME_SERIES'])(
    'adds each message to a total in an %s once',
    async (type) => {
      const node = await start({
        operation: 'ADD',
        arguments: [
          { type, key: 'total', defaultValue: 0 },
          { type: 'MESSAGE_BODY', key: 'n' },
        ],
        ...result({ type, key: 'total', addToMetadata: true }),
      });
      const readings = Array.from({ length: 40 }, () => node.reading({ n: 1.5 }));
      await Promise.all(readings.map(node.run));
      await node.restart();
      await Promise.all(readings.map(node.run));
      expect((await node.send({ n: 1 })).metadata).toEqual({ total: '61.0' });
      const stored =
        type === 'ATTRIBUTE'
          ? (await world.get(AttributeStore).find(node.owner, ['SERVER_SCOPE']))[0]
          : (await world.get(TimeSeriesStore).latest(node.owner, ['total'])).get('total');
      expect(stored.value).toBe(61);
    },
  );
});

describe('a total', () => {
  const start = () =>
    world.node('math.TbMathNode', {
      operation: 'ADD',
      arguments: [
        { type: 'ATTRIBUTE', key: 'total', defaultValue: 0 },
        { type: 'MESSAGE_BODY', key: 'n' },
      ],
      result: { type: 'ATTRIBUTE', key: 'total', resultValuePrecision: 0 },
    });
  const totalOf = async ({ owner }) =>
    Number((await world.get(AttributeStore).find(owner, ['SERVER_SCOPE'], ['total']))[0].value);

  test('counts older messages that come after a restart, or by a second queue', async () => {
    const node = await start();
    const [oldest, older, newest] = [1, 10, 100].map((n) => node.reading({ n }));
    await node.run(newest);
    await node.restart();
    await node.run(older);
    const other = await node.newOrigin();
    await inOrder([oldest, older, newest], (each) => node.runFrom(other, each));
    expect(await totalOf(node)).toBe(111);
  });

  test('that two nodes add to misses nothing', async () => {
    const nodes = [await start(), await start()];
    await Promise.all(
      Array.from({ length: 60 }, (_, n) => nodes[n % 2].run(nodes[0].reading({ n: 1 }))),
    );
    expect(await totalOf(nodes[0])).toBe(60);
  });

  test('starts again from what a user has set, or from its default once it is deleted', async () => {
    const node = await start();
    const totals = await inOrder([1000, null], async (value) => {
      await node.send({ n: 5 });
      const reset = {
        scope: 'SERVER_SCOPE',
        receivedUs: nextReceiveTimeUs(),
        values: new Map([['total', value]]),
      };
      await whenDone((done) => world.get(AttributeStore).save({ ...node.owner, ...reset }, done));
      await node.send({ n: 1 });
      return totalOf(node);
    });
    expect(totals).toEqual([1001, 1]);
  });

  test('keeps a reset that was received before a result, and stored after it', async () => {
    const node = await start();
    await node.send({ n: 5 });
    const values = new Map([['total', 1000]]);
    const reset = { scope: 'SERVER_SCOPE', receivedUs: nextReceiveTimeUs(), values };
    await node.send({ n: 5 });
    await whenDone((done) => world.get(AttributeStore).save({ ...node.owner, ...reset }, done));
    await node.send({ n: 1 });
    expect(await totalOf(node)).toBe(1001);
  });
});

describe('the alarm nodes', () => {
  test('keep the order of their messages, and let no old reading clear a live alarm', async () => {
    const create = await world.node('action.TbCreateAlarmNode', { alarmType: 'Hot' });
    const clear = await world.node('action.TbClearAlarmNode', { alarmType: 'Hot' });
    const origin = await create.newOrigin();
    const steps = [
      [create, 10],
      [clear, 11],
      [create, 12],
      [clear, 5],
    ];
    const outputs = await Promise.all(
      steps.map(([node, ts]) => node.runFrom(origin, create.reading({}, at(ts)))),
    );
    expect(outputs.map(({ label }) => label)).toEqual(['Created', 'Cleared', 'Created', 'False']);
  });

  test('answer a replay as before, and do not bring back an alarm that was cleared since', async () => {
    const create = await world.node('action.TbCreateAlarmNode', { alarmType: 'Hot' });
    const clear = await world.node('action.TbClearAlarmNode', { alarmType: 'Hot' });
    const raising = [create.reading({}), create.reading({})];
    expect(await inOrder(raising, create.run)).toMatchObject([
      { label: 'Created', type: 'ALARM', metadata: { isNewAlarm: 'true' } },
      { label: 'Updated', metadata: { isExistingAlarm: 'true' } },
    ]);
    const clearing = create.reading({});
    expect(await inOrder([clearing, create.reading({})], clear.run)).toMatchObject([
      { label: 'Cleared', metadata: { isClearedAlarm: 'true' } },
      { label: 'False', data: '{}' },
    ]);
    await Promise.all([create.restart(), clear.restart()]);
    expect(await inOrder(raising, create.run)).toMatchObject([
      { label: 'Created' },
      { label: 'Updated' },
    ]);
    expect(await activeAlarm(create)).toBeNull();
    await create.send();
    expect((await clear.run(clearing)).label).toBe('Cleared');
    expect(await activeAlarm(create)).not.toBeNull();
  });

  test('past the quota, make no new alarm but still update one', async () => {
    const node = await world.node('action.TbCreateAlarmNode', { alarmType: '$[type]' });
    await node.send({ type: 'Hot' });
    node.tenant.disabledFeatures = ['alarm'];
    expect(await inOrder([{ type: 'Hot' }, { type: 'Cold' }], node.send)).toMatchObject([
      { label: 'Updated' },
      { label: 'Failure', error: expect.stringContaining('quota of created alarms') },
    ]);
  });
});

describe('device profile', () => {
  const rule = (operation, defaultValue, spec = null) => {
    const predicate = { type: 'NUMERIC', operation, value: { defaultValue } };
    return {
      condition: {
        spec,
        condition: [{ key: { type: 'TIME_SERIES', key: 't' }, valueType: 'NUMERIC', predicate }],
      },
    };
  };

  async function start(createRules, clearRule = null) {
    const profileData = {
      transportConfiguration: { type: 'DEFAULT' },
      alarms: [{ id: 'a', alarmType: 'Hot', createRules, clearRule }],
    };
    const name = randomUUID();
    const node = await world.node('profile.TbDeviceProfileNode', {}, { type: name });
    const profiles = world.get(DeviceProfileService);
    await profiles.save(world.scope, {
      ...(await profiles.find(world.scope, { name })),
      profileData,
    });
    return node;
  }

  test('passes each reading on, and tells each change of the alarm by its own link', async () => {
    const node = await start(
      { CRITICAL: rule('GREATER', 50), MINOR: rule('GREATER', 20) },
      rule('LESS', 10),
    );
    const outputs = await inOrder([15, 21, 22, 51, 23, 5, 4], (t) => node.send({ t }));
    expect(new Set(outputs.map(({ label }) => label))).toEqual(new Set(['Success']));
    expect(node.emitted).toMatchObject([
      { label: 'Alarm Created', type: 'ALARM', metadata: { isNewAlarm: 'true' } },
      { label: 'Alarm Updated', metadata: { isExistingAlarm: 'true' } },
      { label: 'Alarm Severity Updated', metadata: { isSeverityUpdated: 'true' } },
      { label: 'Alarm Cleared', metadata: { isClearedAlarm: 'true' } },
    ]);
  });

  test('lets an old reading raise an alarm, but not clear one, also after a restart', async () => {
    const node = await start({ MAJOR: rule('GREATER', 20) }, rule('LESS', 10));
    const now = Date.now();
    const retried = node.reading({ t: 30 }, at(now - 2000));
    await node.send({ t: 5 }, at(now - 1000));
    await node.restart();
    await node.run(retried);
    await node.restart();
    await inOrder([6, 5], (hours) => node.send({ t: 5 }, at(now - hours * 3_600_000)));
    expect(await activeAlarm(node)).not.toBeNull();
    await node.send({ t: 5 }, at(now));
    expect(node.emitted.map(({ label }) => label)).toEqual(['Alarm Created', 'Alarm Cleared']);
  });

  test('clears and raises again after a day with the clock ahead, and after a reading from the future', async () => {
    const node = await start({ MAJOR: rule('GREATER', 20) }, rule('LESS', 10));
    const hot = node.reading({ t: 30 });
    const now = Date.now;
    const clock = jest.spyOn(Date, 'now').mockImplementation(() => now() + 86_400_000);
    await node.run({ ...hot, ts: Date.now() });
    clock.mockRestore();
    await node.restart();
    await node.send({ t: 5 });
    await node.send({ t: 30 }, at(now() + 1e11));
    await node.send({ t: 5 }, at(now()));
    expect(node.emitted.map(({ label }) => label.slice(6))).toEqual([
      'Created',
      'Cleared',
      'Created',
      'Cleared',
    ]);
  });

  test('lets a normal reading clear what an older one raised late', async () => {
    const node = await start({ MAJOR: rule('GREATER', 20) }, rule('LESS', 10));
    const readings = [
      [9, 5],
      [1, 30],
      [2, 5],
    ];
    await inOrder(readings, ([ts, t]) => node.send({ t }, at(ts)));
    expect(node.emitted.map(({ label }) => label)).toEqual(['Alarm Created', 'Alarm Cleared']);
  });

  test('lets a late normal reading cut the run that it lies in', async () => {
    const node = await start({
      MAJOR: rule('GREATER', 5, { type: 'REPEATING', predicate: { defaultValue: 3 } }),
    });
    const send = (ts) => node.send({ t: ts === 2 ? 0 : 9 }, at(ts));
    await inOrder([1, 3, 2, 4], send);
    expect(await activeAlarm(node)).toBeNull();
    await send(5);
    expect(node.emitted).toMatchObject([{ metadata: { alarmConditionRepeats: '3' } }]);
  });

  test('keeps its count over a restart, and counts no replay', async () => {
    const node = await start({
      MAJOR: rule('GREATER', 5, { type: 'REPEATING', predicate: { defaultValue: 3 } }),
    });
    const readings = [1, 2].map((ts) => node.reading({ t: 9 }, at(ts)));
    await inOrder(readings, node.run);
    await node.restart();
    await inOrder(readings, node.run);
    expect(await activeAlarm(node)).toBeNull();
    await node.send({ t: 9 }, at(3));
    expect(node.emitted).toMatchObject([{ metadata: { alarmConditionRepeats: '3' } }]);
  });

  test('fires a duration that falls due under a new owner', async () => {
    const spec = { type: 'DURATION', unit: 'MILLISECONDS', predicate: { defaultValue: 50 } };
    const node = await start({ MAJOR: rule('GREATER', 5, spec) });
    await whenDone((done) =>
      world
        .get(TimeSeriesStore)
        .save({ ...node.owner, ts: 1, receivedUs: 1, values: new Map([['t', 9]]) }, done),
    );
    await node.send({ t: 9 });
    const [reminder] = node.timers;
    await node.restart();
    await eventually(() => expect(Date.now()).toBeGreaterThan(reminder.dueAt));
    expect(await activeAlarm(node)).toBeNull();
    await inOrder([reminder.message, reminder.message], node.run);
    expect(node.emitted).toMatchObject([{ label: 'Alarm Created' }]);
  });
});
