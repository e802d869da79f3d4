import { createRequire } from 'node:module';
import { stopIdleTimerLoop } from './idle-timer-fix.js';

const RequestQueue = createRequire(import.meta.url)('kafkajs/src/network/requestQueue');

function armsTimer(pending) {
  const queue = Object.assign(new RequestQueue({}), { pending });
  queue.scheduleCheckPendingRequests();
  clearTimeout(queue.throttleCheckTimeoutId);
  return Boolean(queue.throttleCheckTimeoutId);
}

test("kafkajs's timer runs only while a request waits", () => {
  expect(armsTimer([])).toBe(true);
  stopIdleTimerLoop();
  expect([armsTimer([]), armsTimer([{}])]).toEqual([false, true]);
});
