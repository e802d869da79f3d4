import { MS_IN } from '@thornbill/conditions';
import { BadInputError } from '@thornbill/model';
import { z } from 'zod';
import { MAX_PASSWORD_BYTES, passwordMatches } from './passwords.js';
import type { FormerPassword, UserCredentials } from './user.js';

/** Each costs a comparison of hashes when a password is set. */
const MAX_FORMER_PASSWORDS = 24;

const count = z.int().min(0).max(MAX_PASSWORD_BYTES).nullable().default(null);
const days = z.int().min(0).max(36_500).nullable().default(null);

const CHARACTER_RULES = [
  ['minimumUppercaseLetters', /\p{Lu}/gu, 'capital letter'],
  ['minimumLowercaseLetters', /\p{Ll}/gu, 'small letter'],
  ['minimumDigits', /\p{Nd}/gu, 'digit'],
  ['minimumSpecialCharacters', /[^\p{L}\p{M}\p{N}\s]/gu, 'special character'],
] as const;

export const passwordPolicySchema = z
  .object({
    minimumLength: z.int().min(1).max(MAX_PASSWORD_BYTES).default(6),
    maximumLength: z.int().min(0).nullable().default(MAX_PASSWORD_BYTES),
    minimumUppercaseLetters: count,
    minimumLowercaseLetters: count,
    minimumDigits: count,
    minimumSpecialCharacters: count,
    allowWhitespaces: z.boolean().nullable().default(true),
    forceUserToResetPasswordIfNotValid: z.boolean().nullable().default(false),
    passwordExpirationPeriodDays: days,
    passwordReuseFrequencyDays: days,
  })
  .refine(
    (policy) => {
      const needed = CHARACTER_RULES.reduce((sum, [rule]) => sum + (policy[rule] ?? 0), 0);
      return Math.max(needed, policy.minimumLength) <= longestOf(policy);
    },
    { path: ['maximumLength'], error: 'No password this short can meet the other rules' },
  );

export type PasswordPolicy = z.output<typeof passwordPolicySchema>;

/** Says all that the password lacks. Undefined if it meets the policy. */
export function passwordProblem(policy: PasswordPolicy, password: string): string | undefined {
  const longest = longestOf(policy);
  const needs = [
    password.length < policy.minimumLength && `at least ${policy.minimumLength} characters`,
    password.length > longest
      ? `at most ${longest} characters`
      : Buffer.byteLength(password) > MAX_PASSWORD_BYTES && `at most ${MAX_PASSWORD_BYTES} bytes`,
    ...CHARACTER_RULES.map(([rule, pattern, name]) => {
      const least = policy[rule] ?? 0;
      const isMet = (password.slice(0, longest).match(pattern)?.length ?? 0) >= least;
      return !isMet && `at least ${least} ${name}${least === 1 ? '' : 's'}`;
    }),
    policy.allowWhitespaces === false && /\s/.test(password) && 'no spaces',
  ].filter((need) => need !== false);
  if (needs.length === 0) return undefined;
  return `A password must have ${new Intl.ListFormat('en-GB').format(needs)}`;
}

export function hasExpired(
  { passwordExpirationPeriodDays: period }: PasswordPolicy,
  { passwordTime }: UserCredentials,
): boolean {
  return Boolean(period && passwordTime + period * MS_IN.DAYS <= Date.now());
}

/** The passwords that may not come back, once the present one is replaced. */
export function barredPasswords(
  { passwordReuseFrequencyDays: period }: PasswordPolicy,
  { passwordHash: hash, formerPasswords }: UserCredentials,
): FormerPassword[] {
  const now = Date.now();
  const present = hash === null ? [] : [{ hash, replacedTime: now }];
  return [...present, ...formerPasswords]
    .filter(({ replacedTime }) => replacedTime > now - (period ?? 0) * MS_IN.DAYS)
    .slice(0, MAX_FORMER_PASSWORDS);
}

export async function requireAcceptable(
  policy: PasswordPolicy,
  credentials: UserCredentials,
  password: string,
): Promise<void> {
  const problem = passwordProblem(policy, password);
  if (problem !== undefined) throw new BadInputError(problem);
  if (
    policy.passwordExpirationPeriodDays &&
    (await passwordMatches(password, credentials.passwordHash))
  )
    throw new BadInputError('New password should be different from existing!');
  for (const { hash } of barredPasswords(policy, credentials)) {
    if (!(await passwordMatches(password, hash))) continue;
    throw new BadInputError(
      `This password was used within the last ${policy.passwordReuseFrequencyDays ?? 0} days`,
    );
  }
}

function longestOf({ maximumLength }: { maximumLength: number | null }): number {
  return maximumLength ? Math.min(maximumLength, MAX_PASSWORD_BYTES) : MAX_PASSWORD_BYTES;
}
