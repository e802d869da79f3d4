// What a provider says of a user, read as a client's mapper prescribes.
import { BadInputError, hasMarkup, MAX_NAME_LENGTH } from '@thornbill/model';
import { z } from 'zod';
import { type Document, isDocument } from '../common/table.js';
import { foldedEmail } from '../users/email.js';
import type { Role } from '../users/rights.js';
import type { MapperConfig } from './client-configuration.js';

/** Its message is for the person who tried. */
export class SignOnError extends BadInputError {}

/** Where a user belongs within its tenant. */
export interface Placement {
  /** Null for a tenant's administrator. */
  readonly customerName: string | null;
  readonly role: Role;
}

const address = z.email({ pattern: z.regexes.unicodeEmail });

/** A name with dots is a claim's own, as in a URL, or else the path to a nested one. */
function claimAt(claims: Document, name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  return name
    .split('.')
    .reduce<unknown>(
      (at, key) => (isDocument(at) && Object.hasOwn(at, key) ? at[key] : undefined),
      claims,
    );
}

function textsAt(claims: Document, name: string): string[] {
  return [claimAt(claims, name)]
    .flat()
    .filter((value) => ['string', 'number', 'boolean'].includes(typeof value))
    .map((value) => String(value).toWellFormed().replaceAll('\0', '').trim())
    .filter((value) => value !== '');
}

/** What stays the same when a user's address changes. A plain OAuth 2.0 provider calls it `id`. */
export function subjectOf(claims: Document): string | undefined {
  // A number this large was rounded when it was read, and may equal another person's.
  const isExact = (name: string): boolean =>
    typeof claims[name] !== 'number' || Number.isSafeInteger(claims[name]);
  return ['sub', 'id'].filter(isExact).flatMap((name) => textsAt(claims, name))[0];
}

/** A name that cannot be stored is left out, and keeps nobody from signing in. */
export function namesOf(
  claims: Document,
  { basic }: MapperConfig,
): Record<'firstName' | 'lastName', string | null> {
  const nameAt = (key: string): string | null =>
    textsAt(claims, key).find((name) => name.length <= MAX_NAME_LENGTH && !hasMarkup(name)) ?? null;
  return {
    firstName: nameAt(basic.firstNameAttributeKey ?? 'given_name'),
    lastName: nameAt(basic.lastNameAttributeKey ?? 'family_name'),
  };
}

/** Throws unless the provider vouches for the address, since many let users type in any. */
export function verifiedEmailOf(claims: Document, mapper: MapperConfig): string {
  const key = mapper.basic.emailAttributeKey ?? 'email';
  const email = address.safeParse(textsAt(claims, key)[0]).data;
  if (email === undefined)
    throw new SignOnError(`The provider gave no address in the claim ${key}`);
  // These speak of the claim `email` alone. The second is Microsoft Entra's.
  const isSpokenOf = foldedEmail(textsAt(claims, 'email')[0] ?? '') === foldedEmail(email);
  const [verdict] = isSpokenOf
    ? ['email_verified', 'xms_edov'].flatMap((name) => textsAt(claims, name))
    : [];
  const isVerified =
    verdict === undefined
      ? mapper.trustedEmailDomains.includes(domainOf(email))
      : /^(true|1)$/i.test(verdict);
  if (!isVerified) throw new SignOnError(`The provider has not verified the address ${email}`);
  return email;
}

export function tenantNameOf(claims: Document, { basic }: MapperConfig, email: string): string {
  if (basic.tenantNameStrategy === 'CUSTOM') return filled(basic.tenantNamePattern ?? '', claims);
  return basic.tenantNameStrategy === 'EMAIL' ? email : domainOf(email);
}

/** Throws if a claim decides the role, and gives none. */
export function placementOf(claims: Document, mapper: MapperConfig): Placement {
  const { basic, roleClaim, roleRules, newUserRole } = mapper;
  const place = (pattern: string | null, role: Role): Placement => ({
    customerName: pattern === null ? null : filled(pattern, claims),
    role,
  });
  if (roleClaim === null) return place(basic.customerNamePattern, newUserRole);
  const held = textsAt(claims, roleClaim);
  const rule = roleRules.find(({ value }) => held.includes(value));
  if (rule === undefined)
    throw new SignOnError(`Your account has no role here: the claim ${roleClaim} gives none`);
  const pattern = rule.customerNamePattern ?? basic.customerNamePattern;
  return place(rule.authority === 'CUSTOMER_USER' ? pattern : null, rule.role);
}

/** Without the check, all who lack a claim would share one tenant or customer. */
function filled(pattern: string, claims: Document): string {
  return pattern.replace(/%\{([^{}]*)\}/g, (_, name: string) => {
    const [only, ...others] = textsAt(claims, name);
    if (only === undefined || others.length > 0)
      throw new SignOnError(`The provider must give exactly one value in the claim ${name}`);
    return only;
  });
}

function domainOf(email: string): string {
  return foldedEmail(email.slice(email.lastIndexOf('@') + 1));
}
