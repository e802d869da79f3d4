import { z } from 'zod';

export const literalSchema = z.union([z.string(), z.number(), z.boolean()]).nullish();

/** Names an attribute, and whose it is. With `inherit`, that entity's owners are asked too. */
export const dynamicValueSchema = z
  .object({
    sourceType: z.string().nullish(),
    sourceAttribute: z.string().nullish(),
    inherit: z.boolean().nullish(),
  })
  .nullish();

/** What key filters and alarm rules compare with: an attribute if there is one, or else the default. */
export const operandSchema = z.object({
  defaultValue: literalSchema,
  dynamicValue: dynamicValueSchema,
});

export type DynamicValue = z.output<typeof dynamicValueSchema>;
export type DynamicOperand = z.output<typeof operandSchema>;
