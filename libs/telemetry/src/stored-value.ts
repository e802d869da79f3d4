import {
  type Json,
  JsonNumber,
  type JsonObject,
  JsonText,
  parseJson,
  type Value,
  valueToJson,
} from '@thornbill/model';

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
  return valueOf(parseJson(stored));
}

/** Reads the text of an object of them. */
export function fromStoredMembers(stored: string, take: (key: string, value: Value) => void): void {
  (parseJson(stored) as JsonObject).forEach((json, key) => take(key, valueOf(json)));
}

function valueOf(json: Json): Value {
  if (json instanceof JsonNumber)
    return json.literal.includes('.') ? Number(json.literal) : BigInt(json.literal);
  if (!Array.isArray(json)) return json as string | boolean;
  return json[0] === '-0.0' ? -0 : new JsonText(json[0] as string);
}
