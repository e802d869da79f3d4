import type { RuleMessage } from '@thornbill/model';

export const SUCCESS_LABEL = 'Success';
export const FAILURE_LABEL = 'Failure';

/** How a node's work on a message ends. A node returns one, so it cannot forget to. */
export interface Outcome {
  /** The message follows every link with one of these labels. With no such link, its branch ends. */
  readonly labels: readonly string[];
  /** What goes on in place of the message that came in. */
  readonly message?: RuleMessage | undefined;
  /** Set on a failure. Without a `Failure` link, the message becomes a dead letter with this cause. */
  readonly error?: Error | undefined;
}

export const SUCCESS: Outcome = { labels: [SUCCESS_LABEL] };

export function routeTo(label: string): Outcome {
  return { labels: [label] };
}

export function failure(error: Error, message?: RuleMessage): Outcome {
  return { labels: [FAILURE_LABEL], error, message };
}
