// What the nodes that raise alarms remember: across a restart or a move of the partition, and when a message comes twice.
import { jest } from '@jest/globals';
import {
  AlarmService,
  CustomerService,
  DeviceProfileService,
  DeviceService,
} from '@thornbill/entities';
import { whenDone } from '@thornbill/runtime';
import { eventually } from '@thornbill/runtime/testing/waiting';
import { TimeSeriesStore } from '@thornbill/telemetry';
import { randomUUID } from 'node:crypto';
import { at, inOrder, openStoredNodes } from '../testing/stored-nodes.js';

let world;
beforeAll(async () => {
  world = await openStoredNodes();
}, 60_000);
afterAll(() => world.close());

const activeAlarm = ({ originator }, type = 'Hot') =>
  world.get(AlarmService).findActive(world.scope, originator, type);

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

  test('name the originator in what they pass on, also to a replay', async () => {
    const device = { name: 'Boiler', label: 'Cellar' };
    const create = await world.node('action.TbCreateAlarmNode', { alarmType: 'Hot' }, device);
    const clear = await world.node('action.TbClearAlarmNode', { alarmType: 'Hot' });
    const reading = create.reading({});
    const outputs = [
      ...(await inOrder([reading, reading], create.run)),
      await clear.run(create.reading({})),
    ];
    const names = {
      originatorName: 'Boiler',
      originatorLabel: 'Cellar',
      originatorDisplayName: 'Cellar',
      assignee: null,
    };
    expect(outputs.map(({ data }) => JSON.parse(data))).toMatchObject([names, names, names]);
  });

  test('take a severity from the message only in capitals', async () => {
    const create = await world.node('action.TbCreateAlarmNode', {
      dynamicSeverity: true,
      severity: '$[s]',
    });
    expect(await inOrder([{ s: 'minor' }, { s: 'MINOR' }], create.send)).toMatchObject([
      { error: 'Unknown alarm severity "minor"' },
      { label: 'Created' },
    ]);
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

  test('clears an alarm that a reading of the same write raises', async () => {
    const node = await start({ MAJOR: rule('GREATER', 20) }, rule('LESS', 10));
    await node.send({ t: 30 }, at(1));
    await world.get(AlarmService).clear(world.scope, (await activeAlarm(node)).id);
    await Promise.all([31, 32, 5].map((t, index) => node.send({ t }, at(2 + index))));
    expect(node.emitted.map(({ label }) => label.slice(6))).toEqual([
      'Created',
      'Created',
      'Updated',
      'Cleared',
    ]);
  });

  test('raises nothing for a replay of readings that only prolonged an alarm', async () => {
    const node = await start({ MAJOR: rule('GREATER', 20) }, rule('LESS', 10));
    await node.send({ t: 30 }, at(1));
    const prolonging = [2, 3, 4].map((ts) => node.reading({ t: 30 }, at(ts)));
    await Promise.all(prolonging.map(node.run));
    await node.send({ t: 5 }, at(5));
    await node.restart();
    await Promise.all(prolonging.map(node.run));
    expect(await activeAlarm(node)).toBeNull();
  });

  test('has messages held only while some need queries of their own', async () => {
    const node = await start({ MAJOR: rule('GREATER', 20) }, rule('LESS', 10));
    node.context.isDebugged = () => false;
    const [clock, now] = [jest.spyOn(Date, 'now'), Date.now()];
    const waits = await inOrder([30, 31, 32, 5], async (t) => {
      clock.mockReturnValue(Math.max(now, Date.now()) + 1000);
      await node.send({ t });
      return node.waitsFor();
    }).finally(() => clock.mockRestore());
    expect(waits).toEqual(['queries', 'writes', 'writes', 'queries']);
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

  test("judges nothing by a former customer's readings", async () => {
    const [hot, wet] = [rule('GREATER', 5), rule('GREATER', 5)];
    wet.condition.condition[0].key.key = 'h';
    wet.condition.condition.push(...hot.condition.condition);
    const twice = rule('GREATER', 5, { type: 'REPEATING', predicate: { defaultValue: 2 } });
    const node = await start({ CRITICAL: wet, MINOR: twice });
    const devices = world.get(DeviceService);
    const giveTo = async (title) => {
      const { id: customerId } = await world.get(CustomerService).save(world.scope, { title });
      await devices.save(world.scope, {
        ...(await devices.get(world.scope, node.originator.id)),
        customerId,
      });
    };
    await giveTo('A');
    const then = Date.now();
    await node.send({ t: 9 }, at(then));
    await eventually(() => expect(Date.now()).toBeGreaterThan(then + 1));
    await giveTo('B');
    await node.send({ t: 9, h: 9 }, at(then + 1));
    for (const values of [{ h: 9 }, { h: 0, t: 9 }]) await node.send(values, at(Date.now()));
    expect(node.emitted).toEqual([]);
    await node.send({ t: 9 }, at(Date.now()));
    expect(await activeAlarm(node)).toMatchObject({ severity: 'MINOR' });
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
