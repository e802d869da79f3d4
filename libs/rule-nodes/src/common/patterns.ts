import { type Json, parseJson, type RuleMessage, stringifyJson } from '@thornbill/model';
import { asText, MainThreadGuard } from '@thornbill/scripting';

const PLACEHOLDER = /\$\{([^{}]+)\}|\$\[([^[\]]+)\]/g;
const MAX_FILLED_LENGTH = 32 * 1024 * 1024;

/** Gets each value with the offset of its placeholder in the pattern, and makes it safe for that place. */
export type Encode = (value: string, offset: number) => string;

/**
 * Fills in `${metadataKey}`, `$[body.path]`, `${*}` and `$[*]`. One that does not resolve stays as
 * written. There is a single pass, so text from a device is never read as a pattern itself.
 */
export function expand(pattern: string, message: RuleMessage, encode?: Encode): string {
  if (!pattern.includes('$')) return pattern;
  const { metadata } = message;
  let body: Json | undefined;
  const fromMetadata = (key: string): string | undefined => {
    if (key === '*') return JSON.stringify(metadata);
    return Object.hasOwn(metadata, key) ? metadata[key] : undefined;
  };
  const fromBody = (path: string): string | undefined => {
    body ??= parseJson(message.data);
    if (path === '*') return stringifyJson(body);
    const found = path
      .split('.')
      .reduce<Json | undefined>(
        (json, key) => (json instanceof Map ? json.get(key) : undefined),
        body,
      );
    return found === undefined || found instanceof Map || Array.isArray(found)
      ? undefined
      : asText(found);
  };
  const guard = new MainThreadGuard('Filling in the pattern');
  let filled = 0;
  return pattern.replace(
    PLACEHOLDER,
    (written, key: string | undefined, path: string, offset: number) => {
      const value = key === undefined ? fromBody(path) : fromMetadata(key);
      guard.check();
      if ((filled += value?.length ?? 0) > MAX_FILLED_LENGTH)
        throw new Error(`The values of a pattern exceed ${MAX_FILLED_LENGTH} characters`);
      return value === undefined ? written : (encode?.(value, offset) ?? value);
    },
  );
}
