/** A number as it was written, so that `25.0` and a 19-digit integer survive every hop. */
export class JsonNumber {
  constructor(readonly literal: string) {}
}

/** A map keeps the order of numeric keys, and has no `__proto__` to poison. */
export type JsonObject = Map<string, Json>;

export type Json = null | boolean | string | JsonNumber | Json[] | JsonObject;

/** Compact, strict JSON. */
export function stringifyJson(json: Json): string {
  if (json instanceof JsonNumber) return json.literal;
  if (json instanceof Map) {
    let members = '';
    for (const [key, value] of json) {
      members += `${members && ','}${JSON.stringify(key)}:${stringifyJson(value)}`;
    }
    return `{${members}}`;
  }
  if (Array.isArray(json)) return `[${json.map(stringifyJson).join(',')}]`;
  return JSON.stringify(json);
}
