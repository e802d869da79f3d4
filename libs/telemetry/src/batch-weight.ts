import { JsonText, type Value } from '@thornbill/model';

const POINT_BYTES = 64;
const SHORT_TEXT_LENGTH = 32;

/** About 30,000 small values. Storing must outrun ingest, which gathers as much while one write is under way. */
export const BATCH_WEIGHT = 2 * 1024 * 1024;

/** Roughly the bytes that values add to a statement. */
export function weightOf(values: Iterable<Value | null>): number {
  let weight = 0;
  for (const value of values) {
    weight += POINT_BYTES;
    if (typeof value === 'string') weight += value.length;
    else if (value instanceof JsonText) weight += value.text.length;
  }
  return weight;
}

/** What a text takes in an answer. Numbers and booleans are bounded by their count. */
export function textBytesOf(value: Value): number {
  const text = value instanceof JsonText ? value.text : value;
  if (typeof text !== 'string') return 0;
  return text.length <= SHORT_TEXT_LENGTH ? text.length : Buffer.byteLength(JSON.stringify(text));
}
