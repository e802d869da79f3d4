import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { meter } from './meter.js';
import { stringOf, type Value } from './values.js';

const MAX_PATTERN_LENGTH = 1000;
const compiled = new LRUCache<string, RE2JS>({ max: 200 });

/** On a linear-time engine, which no step limit has to interrupt. It is paid for as a run over `text`. */
export function regexFor(text: string, pattern: Value | undefined): RE2JS {
  const source = stringOf(pattern);
  if (source.length > MAX_PATTERN_LENGTH)
    throw new Error(`A regular expression exceeds ${MAX_PATTERN_LENGTH} characters`);
  let regex = compiled.get(source);
  if (regex === undefined) {
    compiled.set(source, (regex = RE2JS.compile(source)));
    meter.spend(regex.programSize() * 20);
  }
  meter.spendOnText(text.length * regex.programSize());
  return regex;
}
