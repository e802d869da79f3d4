/** The sender's mistake. The message names the cause and is safe to show to them. */
export class BadInputError extends Error {}

/** What is wrong with one member of a request's body, in words that can stand beside its field. */
export interface FieldProblem {
  readonly path: readonly (string | number)[];
  readonly message: string;
}

export class BadFieldsError extends BadInputError {
  constructor(
    readonly fields: readonly FieldProblem[],
    message = fields.map((field) => `${field.path.join('.')}: ${field.message}`).join('; '),
  ) {
    super(message);
  }
}

/** Input past a stated size limit. */
export class TooLargeError extends BadInputError {}

export function toError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}
