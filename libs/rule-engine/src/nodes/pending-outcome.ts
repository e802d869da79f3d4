import type { Outcome } from './outcome.js';

/** Stands in for a promise where thousands of messages wait at once, in a fraction of its memory. */
export class PendingOutcome {
  private outcome: Outcome | undefined;
  private listener: ((outcome: Outcome) => void) | undefined;

  /** Called once. */
  settle(outcome: Outcome): void {
    if (this.listener === undefined) this.outcome = outcome;
    else this.listener(outcome);
  }

  /** Takes one listener. It never rejects. */
  then(listener: (outcome: Outcome) => void): void {
    if (this.outcome === undefined) this.listener = listener;
    else listener(this.outcome);
  }
}
