import { BadInputError, type Json, JsonNumber, type JsonObject } from '@thornbill/model';

/** Empty if it is absent or null. A number or a boolean counts as its text. */
export function optionalText(fields: JsonObject, name: string): string {
  return textOf(fields.get(name) ?? '', name);
}

export function requiredText(fields: JsonObject, name: string): string {
  const text = optionalText(fields, name);
  if (text === '') throw new BadInputError(`"${name}" is required`);
  return text;
}

export function requiredInteger(fields: JsonObject, name: string): number {
  const number = Number(requiredText(fields, name));
  if (number !== (number | 0)) throw new BadInputError(`"${name}" must be a 32-bit integer`);
  return number;
}

/** `"a,b"` or an array. Empty keys, as a trailing comma leaves, are dropped. */
export function keysIn(list: Json | undefined, name = 'keys'): string[] {
  const keys = Array.isArray(list)
    ? list.map((key) => textOf(key, name))
    : textOf(list ?? '', name).split(',');
  // No stored key holds a NUL, and the database refuses to look for one.
  return keys.filter((key) => key !== '').map((key) => key.replaceAll('\0', '\uFFFD'));
}

function textOf(json: Json, name: string): string {
  if (json instanceof JsonNumber) return json.literal;
  if (typeof json === 'object') throw new BadInputError(`"${name}" must be text`);
  return String(json);
}
