import { JsonText, type Value, valueToJson } from '@thornbill/model';

/**
 * A value as `jsonb`, which keeps every digit and tells `25` from `25.0`. What it would alter (the
 * order of members, the sign of zero) is kept as text inside a one-element array.
 */
export function toStored(value: Value): string {
  const json = valueToJson(value);
  return value instanceof JsonText || json === '-0.0' ? JSON.stringify([json]) : json;
}

/** Reads the text of such a `jsonb`. */
export function fromStored(stored: string): Value {
  switch (stored[0]) {
    case 't':
    case 'f':
      return stored === 'true';
    case '"':
      return JSON.parse(stored) as string;
    case '[': {
      const [json] = JSON.parse(stored) as [string];
      return json === '-0.0' ? -0 : new JsonText(json);
    }
    default:
      return stored.includes('.') ? Number(stored) : BigInt(stored);
  }
}
