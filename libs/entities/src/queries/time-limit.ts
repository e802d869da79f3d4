// The embedded database has one connection and no `statement_timeout`. So a statement whose cost a
// tenant chooses looks at the clock as it goes, and ends itself.
import { serverErrorOf } from '@thornbill/database';

export function isTooSlow(error: unknown): boolean {
  return serverErrorOf(error)?.code === 'TB030';
}

/** One search in a text cannot be interrupted, and at worst compares all of the part at every place. */
const MAX_COMPARISONS = 200_000_000;
/** Even in the largest value, the search for a part this short stays within that. */
const SHORT_PART_LENGTH = 24;

/** `test` looks for a part of that length in the text that it is given. */
export function boundedSearch(
  subject: string,
  partLength: number,
  test: (text: string) => string,
): string {
  if (partLength <= SHORT_PART_LENGTH) return test(subject);
  const maxBytes = Math.floor(MAX_COMPARISONS / partLength);
  return `(SELECT CASE WHEN octet_length(searched) > ${maxBytes} THEN end_slow_query() ELSE ${test('searched')} END
    FROM (SELECT ${subject} AS searched OFFSET 0) AS once)`;
}
