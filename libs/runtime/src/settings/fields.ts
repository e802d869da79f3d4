import { z } from 'zod';

export function flag(fallback: boolean, description: string): z.ZodType<boolean> {
  return z.stringbool({ error: 'must be true or false' }).default(fallback).describe(description);
}

export function integer(
  fallback: number,
  description: string,
  { min = 1, max = 2 ** 31 - 1 } = {},
): z.ZodType<number> {
  return boundedInteger(min, max).default(fallback).describe(description);
}

export function port(fallback: number, description: string): z.ZodType<number> {
  return integer(fallback, description, { min: 0, max: 65535 });
}

export function boundedInteger(min: number, max: number): z.ZodType<number> {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number({ error }).int({ error }).min(min, { error }).max(max, { error });
}

export function text(fallback: string, description: string): z.ZodType<string> {
  return z.string().default(fallback).describe(description);
}

export function optionalText(description: string): z.ZodType<string | undefined> {
  return z.string().optional().describe(description);
}

/** The first choice is the default. */
export function choice<const Choices extends readonly [string, ...string[]]>(
  choices: Choices,
  description: string,
): z.ZodType<Choices[number]> {
  return z
    .enum(choices, { error: `must be one of ${choices.join(', ')}` })
    .prefault(choices[0])
    .describe(description);
}
