import { closeClients, httpRequest, mqttDevice } from '../harness/device-clients.js';
import { eventually, newTenant, platform, telemetryPath } from '../harness/index.js';

let tenant;

beforeAll(async () => (tenant = await newTenant()));
afterEach(closeClients);

const stateOf = ({ id }) => tenant.attributes(id, 'SERVER_SCOPE');
const becomes = (device, expected) =>
  eventually(async () => {
    const state = await stateOf(device);
    expect(state).toMatchObject(expected);
    return state;
  });
const setTimeoutOf = ({ id }, inactivityTimeout) =>
  tenant.post(`${telemetryPath(id)}/SERVER_SCOPE`, { inactivityTimeout });
const aTime = expect.any(Number);

test('connecting makes a device active, and disconnecting leaves it so', async () => {
  const device = await tenant.newDevice();
  expect(await becomes(device, { active: false })).toEqual({ active: false });
  const { client } = await mqttDevice(platform.mqttUrl, device.token);
  await becomes(device, { active: true, lastConnectTime: aTime, lastActivityTime: aTime });
  await client.endAsync();
  await becomes(device, { active: true, lastDisconnectTime: aTime });
});

test('a device that never connects turns inactive, no earlier than its timeout', async () => {
  const device = await tenant.newDevice();
  await setTimeoutOf(device, 300);
  const { inactivityAlarmTime } = await becomes(device, {
    active: false,
    inactivityAlarmTime: aTime,
  });
  expect(inactivityAlarmTime).toBeGreaterThanOrEqual(device.entity.createdTime + 300);
});

test('a change of the timeout takes effect at once, in both directions', async () => {
  const device = await tenant.newDevice();
  await httpRequest(platform.httpUrl, `${device.token}/telemetry`, { n: 1 });
  expect(await becomes(device, { active: true })).not.toHaveProperty('lastConnectTime');
  await setTimeoutOf(device, '1');
  await becomes(device, { active: false, inactivityAlarmTime: aTime });
  await tenant.delete(`${telemetryPath(device.id)}/SERVER_SCOPE?keys=inactivityTimeout`);
  await becomes(device, { active: true });
});
