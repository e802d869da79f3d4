import type { Answer } from '../api/operations.js';
import { countOf } from '../ui/format.js';

type Policy = Answer<'get', '/api/noauth/userPasswordPolicy'>;

/** No password is longer, so the limit is not worth a word. */
const LONGEST = 72;

export function describePolicy(policy: Policy): string {
  const { minimumLength = 1, maximumLength, passwordReuseFrequencyDays: days } = policy;
  const least = (count: number | null | undefined, noun: string): string[] =>
    count ? [countOf(count, noun)] : [];
  const parts = [
    ...least(policy.minimumUppercaseLetters, 'capital letter'),
    ...least(policy.minimumLowercaseLetters, 'small letter'),
    ...least(policy.minimumDigits, 'digit'),
    ...least(policy.minimumSpecialCharacters, 'special character'),
  ];
  const length =
    maximumLength && maximumLength < LONGEST
      ? `${minimumLength} to ${maximumLength} characters`
      : `At least ${countOf(minimumLength, 'character')}`;
  return [
    parts.length > 0
      ? `${length}, with ${new Intl.ListFormat('en-GB').format(parts)}.`
      : `${length}.`,
    policy.allowWhitespaces === false && 'No spaces.',
    days && `Not one that you had in the last ${countOf(days, 'day')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
