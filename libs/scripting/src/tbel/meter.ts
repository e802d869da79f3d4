import { MainThreadGuard } from '../main-thread-guard.js';
import { ScriptLimitError } from '../script.js';

/** A step is a statement, an element visited, or 8 characters. This many take some tens of milliseconds. */
const MAX_STEPS = 1_000_000;
const MAX_DEPTH = 200;
const STEPS_PER_CHECK = 256;
/** A search compares this many characters in the time of a step. */
const COMPARISONS_PER_STEP = 128;

/**
 * TBEL runs on the main thread with no sandbox, so every loop, call and allocation is paid for
 * here, before it happens. A guard ends a script whose steps cost far more than they pay,
 * as with very long keys. One script runs at a time.
 */
export const meter = {
  steps: 0,
  depth: 0,
  unchecked: 0,
  guard: undefined as MainThreadGuard | undefined,

  reset(): void {
    this.steps = this.depth = this.unchecked = 0;
    this.guard = undefined;
  },

  spend(steps: number): void {
    if (!((this.steps += Math.max(steps, 0)) <= MAX_STEPS))
      throw new ScriptLimitError('The script needs too much time or memory');
    this.pass(steps);
  },

  /** For work that was paid for beforehand. */
  pass(steps: number): void {
    if ((this.unchecked += Math.max(steps, 1)) < STEPS_PER_CHECK) return;
    this.unchecked = 0;
    (this.guard ??= new MainThreadGuard('The script')).check();
  },

  /** At worst, a search compares all of `part` at every place. Gives `part`. */
  spendOnSearch(text: string, part: string): string {
    this.spend(((text.length - part.length) * part.length) / COMPARISONS_PER_STEP);
    return part;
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
