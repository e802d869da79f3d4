import { createHash } from 'node:crypto';

const LONGEST_KEPT = 64;

/** Stands for a value that was sent, so that a subscription can tell a change without holding it. */
export function fingerprintOf(text: string): string {
  return text.length <= LONGEST_KEPT ? text : createHash('sha256').update(text).digest('hex');
}
