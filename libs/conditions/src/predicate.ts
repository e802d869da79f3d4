import { z } from 'zod';

const EQUALITY = ['EQUAL', 'NOT_EQUAL'] as const;

/** What each type of comparison can ask. */
export const OPERATIONS = {
  STRING: [...EQUALITY, 'STARTS_WITH', 'ENDS_WITH', 'CONTAINS', 'NOT_CONTAINS', 'IN', 'NOT_IN'],
  NUMERIC: [...EQUALITY, 'GREATER', 'LESS', 'GREATER_OR_EQUAL', 'LESS_OR_EQUAL'],
  BOOLEAN: EQUALITY,
} as const;

export type ComparisonType = keyof typeof OPERATIONS;
export type Operation<Type extends ComparisonType = ComparisonType> =
  (typeof OPERATIONS)[Type][number];

/** Each user of the grammar has its own form of `Operand`, and tells the evaluators how to resolve it. */
export interface Comparison<Operand> {
  readonly type: ComparisonType;
  readonly operation: Operation;
  readonly value: Operand;
  /** For `STRING` only. */
  readonly ignoreCase?: boolean | null | undefined;
}

export interface Combination<Operand> {
  readonly type: 'COMPLEX';
  readonly operation: 'AND' | 'OR';
  readonly predicates: readonly Predicate<Operand>[];
}

/** A test of one value, its subject. */
export type Predicate<Operand> = Comparison<Operand> | Combination<Operand>;

const ignoreCase = z.boolean().nullish();
const combination = { type: z.literal('COMPLEX'), operation: z.enum(['AND', 'OR']) };

/** `maxNesting` counts levels of `COMPLEX`, and `maxParts` the predicates in each. */
export function predicateSchema<Operand>(
  value: z.ZodType<Operand>,
  { maxNesting, maxParts }: { readonly maxNesting: number; readonly maxParts: number },
): z.ZodType<Predicate<Operand>> {
  const comparisons = [
    z.object({
      type: z.literal('STRING'),
      operation: z.enum(OPERATIONS.STRING),
      value,
      ignoreCase,
    }),
    z.object({ type: z.literal('NUMERIC'), operation: z.enum(OPERATIONS.NUMERIC), value }),
    z.object({ type: z.literal('BOOLEAN'), operation: z.enum(OPERATIONS.BOOLEAN), value }),
  ] as const;
  if (maxNesting === 0) return z.discriminatedUnion('type', comparisons);
  const part = predicateSchema(value, { maxNesting: maxNesting - 1, maxParts });
  const complex = z.object({ ...combination, predicates: z.array(part).max(maxParts) });
  return z.discriminatedUnion('type', [...comparisons, complex]);
}

/**
 * Takes any operation with any type, and any nesting, as stored device profiles may hold them.
 * Only `matches` evaluates all that it takes.
 */
export function lenientPredicateSchema<Operand>(
  value: z.ZodType<Operand>,
): z.ZodType<Predicate<Operand>> {
  // The pipe hides the recursion from JSON Schema, where an inline schema cannot refer to itself.
  const part = z
    .unknown()
    .describe('A predicate.')
    .pipe(z.lazy(() => predicate));
  const predicate: z.ZodType<Predicate<Operand>> = z.discriminatedUnion('type', [
    z.object({
      type: z.enum(Object.keys(OPERATIONS) as ComparisonType[]),
      operation: z.enum([...new Set(Object.values(OPERATIONS).flat())]),
      value,
      ignoreCase,
    }),
    z.object({ ...combination, predicates: z.array(part) }),
  ]);
  return predicate;
}

export function comparisonsIn<Operand>(predicate: Predicate<Operand>): Comparison<Operand>[] {
  return predicate.type === 'COMPLEX' ? predicate.predicates.flatMap(comparisonsIn) : [predicate];
}
