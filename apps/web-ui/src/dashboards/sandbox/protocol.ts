/** A tenant's function, to be called once for each of some lists of arguments. */
export interface Job {
  readonly body: string;
  /** JSON of `[names, shared, calls]`. The first names take the `shared` arguments, and the rest a call's. */
  readonly input: string;
}

export type Outcome =
  { readonly value?: unknown; readonly error?: undefined } | { readonly error: string };

/** An outcome for each call, or why there is none. `isSpent` asks for a new worker. */
export type Report =
  { readonly outcomes: Outcome[] } | { readonly error: string; readonly isSpent: boolean };

export const TIME_LIMIT_MS = 1000;
export const MAX_INPUT_LENGTH = 8_000_000;
export const MAX_OUTPUT_LENGTH = 4_000_000;
export const TOO_LONG = 'It ran too long.';
