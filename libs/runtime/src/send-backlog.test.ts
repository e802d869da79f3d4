import { jest } from '@jest/globals';
import { SendBacklog } from './send-backlog.js';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test('past the bound a stuck client goes, and not one that has caught up or is new', () => {
  const backlog = new SendBacklog(100);
  const dropped = [];
  const send = (name, bytes) => {
    const receiver = { bytes, unsentBytes: () => receiver.bytes, drop: () => dropped.push(name) };
    backlog.note(receiver);
    jest.advanceTimersByTime(10);
    return receiver;
  };
  send('quick', 90).bytes = 0;
  send('stuck', 60);
  send('slow', 30);
  expect(dropped).toEqual([]);
  send('new', 70);
  expect(dropped).toEqual(['stuck']);
});
