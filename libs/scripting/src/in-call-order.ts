import { type Json, toError } from '@thornbill/model';
import type { Script } from './script.js';

/**
 * Gives a script's results in the order of its calls, so that no message overtakes another in a
 * node. A later call can be done first: in the other worker, in another js-executor, or at once.
 */
export function inCallOrder(script: Script): Script {
  let last: Promise<Json> | undefined;
  return (input) => {
    const earlier = last;
    const result = earlier === undefined ? script(input) : attempt(() => script(input));
    if (!(result instanceof Promise)) return result;
    const take = (): Promise<Json> => result;
    const ordered = earlier === undefined ? result : earlier.then(take, take);
    const forget = (): void => {
      if (last === ordered) last = undefined;
    };
    // Not before the next turn, by when the caller has passed this result on.
    const onSettled = (): void => {
      if (last === ordered) setImmediate(forget);
    };
    ordered.then(onSettled, onSettled);
    last = ordered;
    return ordered;
  };
}

function attempt(call: () => Json | Promise<Json>): Promise<Json> {
  let result: Promise<Json>;
  try {
    result = Promise.resolve(call());
  } catch (error) {
    result = Promise.reject(toError(error));
  }
  // Its failure is reported when its turn comes.
  result.catch(() => undefined);
  return result;
}
