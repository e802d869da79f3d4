import { DeviceState } from './device-state.js';

const stateOf = (attributes = null) =>
  new DeviceState({ createdTime: 1000, attributes }, undefined, 500);

test('a device that never connects is due once, counted from its creation', () => {
  const state = stateOf();
  expect([state.dueAt, state.expire(1500).event, state.dueAt]).toEqual([
    1500,
    'INACTIVITY_EVENT',
    undefined,
  ]);
  expect(stateOf({ active: false, inactivityAlarmTime: 1500 }).dueAt).toBeUndefined();
});

test('a restart raises nothing anew when its backlog is replayed', () => {
  const state = stateOf({
    active: false,
    lastConnectTime: 2000,
    lastDisconnectTime: 2100,
    lastActivityTime: 2050,
    inactivityAlarmTime: 2550,
  });
  expect([state.connect(2000, false), state.hear(2050, 9000), state.disconnect(2100)]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect([state.connect(9000, false).event, state.hear(9000, 9000).event, state.dueAt]).toEqual([
    'CONNECT_EVENT',
    'ACTIVITY_EVENT',
    9500,
  ]);
});

test('a session that is reported again connects the device only if it was taken for gone', () => {
  const state = stateOf({ lastConnectTime: 2000 });
  expect(state.connect(2000, true)).toBeUndefined();
  state.disconnect(3000);
  expect([state.connect(2000, true).event, state.isConnected]).toEqual(['CONNECT_EVENT', true]);
});
