import { jest } from '@jest/globals';
import { ActorSystem } from '@thornbill/actors';
import { testRuntime } from '@thornbill/runtime/testing';
import { CorePartition } from '../core-queue/core-partition.js';
import { DeviceActor } from './device-actor.js';
import { TenantActor } from './tenant-actor.js';

afterEach(() => jest.useRealTimers());

test('an actor that only holds a session is left alone until its lease ends or its service goes', async () => {
  jest.useFakeTimers();
  const { settings, logger, metrics } = testRuntime();
  const [counts, disconnected] = [[], []];
  const services = {
    settings,
    stats: { tell: ({ actors, sessions }) => counts.push([actors, sessions]) },
    records: { unfinished: async () => [] },
    states: {
      connected: (_device, _at, _isRepeat, done) => done(),
      disconnected: ({ deviceId }) => disconnected.push(deviceId),
    },
  };
  const tenant = new ActorSystem(logger, metrics).spawn(
    'tenant',
    'tenant',
    (self) => new TenantActor(self, services),
  );
  const partition = new CorePartition('tb_core.0');
  const report = (deviceId, serviceId = 'mqtt') => {
    const task = {
      kind: 'sessionReport',
      sessionId: deviceId,
      serviceId,
      openedAt: Date.now(),
      isConnection: true,
      renewalMs: 100_000,
    };
    tenant.tell({ kind: 'task', tenantId: 'tenant', deviceId, partition, task, settle() {} });
  };
  const pass = async (seconds, goneServices = []) => {
    for (let passed = 0; passed < seconds; passed += 10) {
      await jest.advanceTimersByTimeAsync(9000);
      tenant.tell({ kind: 'review', goneServices });
      await jest.advanceTimersByTimeAsync(1000);
    }
  };
  for (const device of ['renewed', 'silent']) report(device);
  report('orphan', 'gone');
  await pass(10);
  const received = jest.spyOn(DeviceActor.prototype, 'receive');
  await pass(100);
  expect([received.mock.calls.length, counts.at(-1)]).toEqual([0, [3, 3]]);
  await pass(10, ['gone']);
  expect(disconnected).toEqual(['orphan']);
  report('renewed');
  await pass(180);
  expect([disconnected, counts.at(-1)]).toEqual([
    ['orphan', 'silent'],
    [1, 1],
  ]);
});
