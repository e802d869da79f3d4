import { Signal } from '@thornbill/runtime';
import { testRuntime } from '@thornbill/runtime/testing';
import { deferred } from '@thornbill/runtime/testing/waiting';
import { jest } from '@jest/globals';
import { ServiceBus } from './service-bus.js';

const member = (serviceId) => ({ serviceId, roles: ['tb-core'] });
const event = { kind: 'intakePaused', ids: [] };

function busAmong(members) {
  const { self, logger, lifecycle } = testRuntime({}, { serviceId: 'self' });
  const nextCheck = deferred();
  const discovery = {
    changed: new Signal(),
    members: members.map(member),
    freshMembers: jest.fn(async () => [member('known')]),
    nextMembers: () => nextCheck.promise,
  };
  const sentTo = [];
  const queue = { send: ({ name }, _, done) => (sentTo.push(name.split('.').at(-1)), done()) };
  const bus = new ServiceBus(queue, discovery, self, logger, {}, lifecycle);
  const end = deferred();
  return { bus, discovery, nextCheck, sentTo, end };
}

test('a broadcast asks ZooKeeper nothing, and reaches a newcomer after the next check', async () => {
  const { bus, discovery, nextCheck, sentTo, end } = busAmong(['self', 'known']);
  await bus.broadcast([event], (error) => end.resolve(error ?? [...sentTo]));
  expect(sentTo).toEqual(['known']);

  nextCheck.resolve(['self', 'known', 'newcomer'].map(member));
  expect(await end.promise).toEqual(['known', 'newcomer']);
  expect(discovery.freshMembers).not.toHaveBeenCalled();
});

test('a check that fails leaves the broadcast unconfirmed', async () => {
  const { bus, nextCheck, end } = busAmong(['self']);
  await bus.broadcast([event], end.resolve);
  nextCheck.reject(new Error('ZooKeeper is away'));
  expect(await end.promise).toEqual(new Error('ZooKeeper is away'));
});

test('a process that is no member asks who is', async () => {
  const { bus, sentTo, end } = busAmong([]);
  await bus.broadcast([event], end.resolve);
  expect(sentTo).toEqual(['known']);
  expect(await end.promise).toBeUndefined();
});
