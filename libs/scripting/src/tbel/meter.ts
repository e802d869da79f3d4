import { ScriptLimitError } from '../script.js';

/** A step is a statement, an element visited, or 8 characters. This many take some tens of milliseconds. */
const MAX_STEPS = 1_000_000;
const MAX_DEPTH = 200;

/**
 * TBEL runs on the main thread with no sandbox, so every loop, call and allocation is paid for
 * here, before it happens. That bounds memory as well as time. One script runs at a time.
 */
export const meter = {
  steps: 0,
  depth: 0,

  reset(): void {
    this.steps = this.depth = 0;
  },

  spend(steps: number): void {
    if (!((this.steps += Math.max(steps, 0)) <= MAX_STEPS))
      throw new ScriptLimitError('The script needs too much time or memory');
  },

  spendOnText(length: number): void {
    this.spend(1 + length / 8);
  },

  /** For calls, and for walks of values that may hold themselves. */
  nested<Result>(work: () => Result): Result {
    if (++this.depth > MAX_DEPTH)
      throw new ScriptLimitError(`The script nests deeper than ${MAX_DEPTH} levels`);
    this.spend(2);
    const result = work();
    this.depth--;
    return result;
  },
};
