const INVISIBLE = /[\u00AD\u200B\u200E\u200F\u202A-\u202E\u2060\u2066-\u2069\uFEFF]/g;

/** Names that look the same are the same, as in an import. The API stores a name as it is given. */
export function plainName(typed: string): string {
  return typed
    .replace(INVISIBLE, '')
    .replace(/\p{Zs}/gu, ' ')
    .normalize()
    .trim();
}

/** A name that was not edited stays as it is stored, since programs find the entity by it. */
export function withPlainName<Value>(edited: Value, stored: Value): Value {
  let result = edited;
  for (const key of ['name', 'title'] as (keyof Value)[]) {
    const typed = edited?.[key];
    if (typeof typed === 'string' && typed !== stored?.[key])
      result = { ...result, [key]: plainName(typed) };
  }
  return result;
}
