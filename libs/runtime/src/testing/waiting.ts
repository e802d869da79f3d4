// Imports nothing of the product, so that a test of a running server need not load Nest.
import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats a check until it stops throwing, and throws its last error at the deadline. */
export async function eventually<T>(check: () => T | Promise<T>, timeoutMs = 20_000): Promise<T> {
  const startedAt = Date.now();
  for (let pauseMs = 5; ; pauseMs *= 2) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() - startedAt > timeoutMs) throw error;
    }
    // The longer it has waited, the less it asks: checks compete for CPU with what they wait for.
    const longestMs = Math.min(Math.max(100, (Date.now() - startedAt) / 5), 1000);
    await sleep((pauseMs = Math.min(pauseMs, longestMs)));
  }
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred() {
  const controls = {};
  const promise = new Promise((resolve, reject) => Object.assign(controls, { resolve, reject }));
  return { ...controls, promise };
}
