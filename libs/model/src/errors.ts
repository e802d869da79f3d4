/** The sender's mistake. The message names the cause and is safe to show to them. */
export class BadInputError extends Error {}

/** Input past a stated size limit. */
export class TooLargeError extends BadInputError {}

export function toError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
