// Devices connect once, and stay connected while their actors move between tb-cores.
import { inParallel } from '@thornbill/bench/client';
import { eventually } from '@thornbill/runtime/testing/waiting';
import {
  callDevice,
  closeClients,
  ME,
  mqttDevice,
  persistentCall,
  reachesStatus,
  setShared,
} from '../harness/device-clients.js';
import { metric, ownDeployment, tenantOf } from '../harness/own-deployment.js';
import { deviceWithChain, SAVE_ATTRIBUTES } from '../harness/rule-chains.js';

const APPS = ['tb-core', 'tb-rule-engine', 'transport-mqtt'] as const;
const SLOW_MS = 180_000;
/** Enough that both tb-cores own some, but for one run in a billion. */
const DEVICES = 30;

let deployment, admin, fleet;
const cores = () => deployment.running('tb-core');
const tenant = () => admin.at(cores()[0].url('http'));
const stateOf = ({ id }) => tenant().attributes(id, 'SERVER_SCOPE');

async function everyDeviceIsReached(round: string) {
  await Promise.all(
    fleet.map(async ({ device, client }) => {
      await setShared(tenant(), device, { round });
      expect(await callDevice(tenant(), device, { params: { round }, timeout: 90_000 })).toEqual({
        status: 200,
        text: JSON.stringify({ round }),
      });
      await eventually(
        () =>
          expect(client.inbox).toContainEqual(
            expect.objectContaining({ topic: `${ME}/attributes`, text: JSON.stringify({ round }) }),
          ),
        60_000,
      );
    }),
  );
}

beforeAll(async () => {
  deployment = await (await ownDeployment('cluster')).start(APPS);
  admin = await tenantOf(deployment);
  fleet = await inParallel(Array.from({ length: DEVICES }), 4, async () => {
    const device = await admin.newDevice();
    const client = await mqttDevice(deployment.endpoints.mqttUrl, device.token);
    await client.echoCalls();
    await client.subscribe(`${ME}/attributes`);
    return { device, client };
  });
  for (const member of fleet)
    await eventually(
      async () =>
        expect((member.connectedAt = (await stateOf(member.device)).lastConnectTime)).toBeDefined(),
      60_000,
    );
}, SLOW_MS);

afterAll(async () => {
  closeClients();
  await deployment.destroy();
});

test(
  'calls to one tb-core reach devices whose actors are on another, from the moment that it joins',
  async () => {
    await deployment.start(['tb-core']);
    await everyDeviceIsReached('joining');
    await eventually(async () => {
      for (const core of cores())
        expect(await metric(core, 'thornbill_owned_partitions{queue="tb_core"')).toBe(5);
    }, 60_000);
    await everyDeviceIsReached('joined');
  },
  SLOW_MS,
);

test.each(['SIGTERM', 'SIGKILL'] as const)(
  'calls and pushes go on straight after %s of an owner',
  async (signal) => {
    if (cores().length === 1) {
      await deployment.start(['tb-core']);
      await everyDeviceIsReached(`before ${signal}`);
    }
    await cores()[1].stop(signal);
    await everyDeviceIsReached(signal);
  },
  SLOW_MS,
);

test('none of that counted as a new connection', async () => {
  for (const { device, connectedAt } of fleet) {
    const state = await stateOf(device);
    expect([state.lastConnectTime, state.lastDisconnectTime, state.active]).toEqual([
      connectedAt,
      undefined,
      true,
    ]);
  }
});

test(
  "a rule node's change waits in the broker until the device's partition has an owner again",
  async () => {
    const { token } = await deviceWithChain(tenant(), {
      save: [
        SAVE_ATTRIBUTES,
        {
          processingSettings: { type: 'ON_EVERY_MESSAGE' },
          scope: 'SHARED_SCOPE',
          notifyDevice: true,
        },
      ],
    });
    const client = await mqttDevice(deployment.endpoints.mqttUrl, token);
    await client.subscribe(`${ME}/attributes`);
    const isPushed = (text) =>
      eventually(
        () => expect(client.inbox).toContainEqual(expect.objectContaining({ text })),
        60_000,
      );
    await client.publish(`${ME}/attributes`, '{"level":1}');
    await isPushed('{"level":1}');

    await Promise.all(cores().map((core) => core.stop('SIGTERM')));
    await client.publish(`${ME}/attributes`, '{"level":25.0}');
    await deployment.start(['tb-core']);
    await isPushed('{"level":25.0}');
  },
  SLOW_MS,
);

test(
  'a persistent call, and the state of devices, survive SIGKILL of every service',
  async () => {
    const [away, silent] = [await tenant().newDevice(), await tenant().newDevice()];
    const rpcId = await persistentCall(tenant(), away, { params: { kept: true } });
    await tenant().post(`/api/plugins/telemetry/DEVICE/${silent.id}/SERVER_SCOPE`, {
      inactivityTimeout: 1,
    });
    const { inactivityAlarmTime } = await eventually(async () => {
      const state = await stateOf(silent);
      expect(state).toHaveProperty('inactivityAlarmTime');
      return state;
    });

    await Promise.all(deployment.running().map((service) => service.stop('SIGKILL')));
    await deployment.start(APPS);
    await (await mqttDevice(deployment.endpoints.mqttUrl, away.token)).echoCalls();
    expect((await reachesStatus(tenant(), rpcId, 'SUCCESSFUL', 90_000)).response).toEqual({
      kept: true,
    });
    await eventually(
      async () => expect(await stateOf(fleet[0].device)).toHaveProperty('lastDisconnectTime'),
      90_000,
    );
    expect(await stateOf(silent)).toMatchObject({ inactivityAlarmTime });
    expect(deployment.logged('error')).toEqual([]);
  },
  SLOW_MS,
);
