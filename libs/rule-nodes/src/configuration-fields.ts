import { z } from 'zod';

// Exports spell numbers and booleans as strings too, and a key that is missing or null is 0 or false.

export const booleanField = z
  .union([z.boolean(), z.stringbool()])
  .nullish()
  .transform((value) => value ?? false);

export const integerField = z.coerce
  .number()
  .int()
  .nullish()
  .transform((value) => value ?? 0);

/** For a node that never reads its configuration. */
export const noConfiguration = z.unknown();

export const textField = z
  .string()
  .nullish()
  .transform((value) => value ?? '');

export const textList = z
  .array(z.string())
  .nullish()
  .transform((value) => value ?? []);

/** The side of a message that a node reads or writes. */
export const sideField = z.enum(['DATA', 'METADATA']);
