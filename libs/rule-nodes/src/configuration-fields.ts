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

/** A whole number from 0. */
export function countField(max = 2 ** 31 - 1): z.ZodType<number> {
  return z.coerce
    .number()
    .int()
    .min(0)
    .max(max)
    .nullish()
    .transform((value) => value ?? 0);
}

export const portField = z.coerce.number().int().min(1).max(65_535);

/** For a node that never reads its configuration. */
export const noConfiguration = z.unknown();

export const textField = z
  .string()
  .nullish()
  .transform((value) => value ?? '');

/** An editor hides it as it is typed. */
export const secretField = textField.meta({ format: 'password' });

export const jsField = textField.meta({ contentMediaType: 'text/javascript' });
export const tbelField = textField.meta({ contentMediaType: 'text/x-tbel' });

export const textMap = z
  .record(z.string(), z.coerce.string())
  .nullish()
  .transform((value) => value ?? {});

export const textList = z
  .array(z.string())
  .nullish()
  .transform((value) => value ?? []);

/** The side of a message that a node reads or writes. */
export const sideField = z.enum(['DATA', 'METADATA']);
