import { meter } from '../meter.js';
import { matches, withRegex } from '../regex.js';
import { intOf, type Methods, stringOf, textOf, type Value } from '../values.js';
import { encode } from './bytes.js';

export function checkedIndex(index: Value | undefined, length: number): number {
  const at = intOf(index);
  if (at < 0 || at >= length) throw new Error(`Index ${at} is out of range for length ${length}`);
  return at;
}

function sought(text: string, part: Value | undefined): string {
  return meter.spendOnSearch(text, stringOf(part));
}

function replace(
  text: string,
  pattern: Value | undefined,
  replacement: Value | undefined,
  how: 'replaceAll' | 'replaceFirst',
): string {
  // At worst every character is replaced, and each group in the replacement copies it once more.
  meter.spendOnText((text.length + 1) * stringOf(replacement).length);
  return withRegex(text, pattern, (regex) => regex.matcher(text)[how](stringOf(replacement), true));
}

/** Java's. */
export const STRING_METHODS: Methods<string> = {
  length: (text) => text.length,
  isEmpty: (text) => text === '',
  isBlank: (text) => text.trim() === '',
  charAt: (text, index) => text.charAt(checkedIndex(index, text.length)),
  codePointAt: (text, index) => text.codePointAt(checkedIndex(index, text.length)) ?? 0,
  contains: (text, part) => text.includes(sought(text, part)),
  startsWith: (text, part) => text.startsWith(stringOf(part)),
  endsWith: (text, part) => text.endsWith(stringOf(part)),
  equalsIgnoreCase: (text, other) =>
    typeof other === 'string' && text.toLowerCase() === stringOf(other).toLowerCase(),
  indexOf: (text, part, from = 0) => text.indexOf(sought(text, part), intOf(from)),
  lastIndexOf: (text, part) => text.lastIndexOf(sought(text, part)),
  substring: (text, start, end = text.length) => {
    const to = checkedIndex(end, text.length + 1);
    return text.slice(checkedIndex(start, to + 1), to);
  },
  concat: (text, other) => text + stringOf(other),
  trim: (text) => text.trim(),
  toUpperCase: (text) => text.toUpperCase(),
  toLowerCase: (text) => text.toLowerCase(),
  toCharArray: (text) => (meter.spend(text.length), text.split('')),
  getBytes: (text, charset) => encode(text, charset),
  repeat: (text, count) => (
    meter.spendOnText(text.length * intOf(count)),
    text.repeat(intOf(count))
  ),
  replace: (text, target, replacement = null) => {
    const parts = text.split(sought(text, target));
    meter.spendOnText(parts.length * (textOf(replacement).length + 8));
    return parts.join(textOf(replacement));
  },
  replaceAll: (text, pattern, replacement) => replace(text, pattern, replacement, 'replaceAll'),
  replaceFirst: (text, pattern, replacement) => replace(text, pattern, replacement, 'replaceFirst'),
  matches: (text, pattern) => matches(text, pattern),
  split: (text, pattern, limit = 0) =>
    withRegex(text, pattern, (regex) => regex.split(text, intOf(limit))),
};
