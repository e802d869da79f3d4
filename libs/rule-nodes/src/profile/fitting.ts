import type { ModelProperty } from '@thornbill/entities';
import {
  type Json,
  JsonNumber,
  numberIn,
  stringifyJson,
  toValue,
  valueToJson,
} from '@thornbill/model';
import { asText } from '@thornbill/scripting';

export class ModelViolation {
  constructor(readonly reason: string) {}
}

type Present = NonNullable<Json>;

const BOOLEANS = new Map([
  ['true', true],
  ['1', true],
  ['false', false],
  ['0', false],
]);

const isNested = (json: Json): boolean => json instanceof Map || Array.isArray(json);

/** Each gives undefined where converting would lose something. */
const CONVERSIONS: Record<ModelProperty['type'], (json: Present) => Present | undefined> = {
  BOOLEAN: (json) => BOOLEANS.get(asText(json).toLowerCase()),
  STRING: (json) => (isNested(json) ? undefined : asText(json)),
  JSON: (json) => (isNested(json) ? json : undefined),
  INTEGER: (json) => {
    const number = numberIn(toValue(json));
    if (typeof number !== 'bigint' && !Number.isSafeInteger(number)) return undefined;
    return new JsonNumber(String(number));
  },
  DOUBLE: (json) => {
    const number = numberIn(toValue(json));
    if (number === undefined || (typeof number === 'bigint' && BigInt(Number(number)) !== number))
      return undefined;
    return new JsonNumber(valueToJson(Number(number)));
  },
};

/** The value in the property's type, or why it cannot be. */
export function fitted(
  json: Present,
  { type, min, max, allowedValues }: ModelProperty,
): Json | ModelViolation {
  const value = CONVERSIONS[type](json);
  if (value === undefined) return new ModelViolation(`is no ${type}`);
  const plain = value instanceof JsonNumber ? Number(value.literal) : value;
  if (typeof plain === 'number' && plain < (min ?? -Infinity))
    return new ModelViolation(`is below ${String(min)}`);
  if (typeof plain === 'number' && plain > (max ?? Infinity))
    return new ModelViolation(`is above ${String(max)}`);
  const text = typeof plain === 'object' ? stringifyJson(plain) : String(plain);
  if (allowedValues?.length && !allowedValues.some((allowed) => String(allowed) === text))
    return new ModelViolation('is not an allowed value');
  return value;
}
