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

const repeatedKeys = new WeakMap<JsonObject, string>();

/** For reading an object. Of two members with one key the last counts, and `repeatedKeyIn` tells of it. */
export function setMember(members: JsonObject, key: string, value: Json): void {
  const { size } = members;
  if (members.set(key, value).size === size) repeatedKeys.set(members, key);
}

export function repeatedKeyIn(members: JsonObject): string | undefined {
  return repeatedKeys.get(members);
}
