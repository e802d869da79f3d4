/**
 * `readings` never expire. `refused` is a payload that a transport acknowledged and could not use.
 * `unknown` was written by version 0.1.0, and only its record tells whether it holds readings.
 */
export type LetterKind = 'readings' | 'refused' | 'other' | 'unknown';
