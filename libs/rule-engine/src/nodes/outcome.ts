import type { RuleMessage, Uuid } from '@thornbill/model';

export const SUCCESS_LABEL = 'Success';
export const FAILURE_LABEL = 'Failure';

/** How a node's work on a message ends. A node returns one, so it cannot forget to. */
export interface Outcome {
  /** The message follows every link with one of these labels. With no such link, its branch ends. */
  readonly labels: readonly string[];
  /** What goes on in place of the message that came in. */
  readonly message?: RuleMessage | undefined;
  /** Set on a failure. Without a `Failure` link, the queue's processing strategy takes over. */
  readonly error?: Error | undefined;
  /** Where the message goes before it follows the links. */
  readonly via?: Detour | undefined;
  /** Further branches. The message that came in is settled when the last has ended. */
  readonly also?: readonly Outcome[] | undefined;
}

export type Detour =
  /** Through a queue: the named one, or the one that it came from. Its branch ends once it is there. */
  | { readonly kind: 'queue'; readonly queueName?: string | null | undefined }
  /** Held in the database until then. */
  | { readonly kind: 'hold'; readonly dueAt: number }
  /** Into a nested chain, whose output node supplies the label. */
  | { readonly kind: 'call'; readonly ruleChainId: Uuid }
  /** Back to the node that called this chain, whose links it follows. */
  | { readonly kind: 'return' };

export const SUCCESS: Outcome = { labels: [SUCCESS_LABEL] };
export const TRUE: Outcome = { labels: ['True'] };
export const FALSE: Outcome = { labels: ['False'] };
/** The message goes no further. */
export const END: Outcome = { labels: [] };

export function routeTo(label: string, message?: RuleMessage): Outcome {
  return { labels: [label], message };
}

export function success(message: RuleMessage): Outcome {
  return { labels: SUCCESS.labels, message };
}

export function failure(error: Error, message?: RuleMessage): Outcome {
  return { labels: [FAILURE_LABEL], error, message };
}

export function allOf(outcomes: readonly Outcome[]): Outcome {
  const [only] = outcomes;
  return only !== undefined && outcomes.length === 1 ? only : { labels: [], also: outcomes };
}
