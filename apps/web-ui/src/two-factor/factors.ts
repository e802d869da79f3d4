import type { Answer } from '../api/operations.js';

export type FactorType = Answer<'get', '/api/2fa/providers'>[number];

export const FACTOR_NAMES: Record<FactorType, string> = {
  TOTP: 'Authenticator app',
  SMS: 'SMS',
  EMAIL: 'Mail',
  BACKUP_CODE: 'Backup codes',
};

export function namesOf(types: readonly FactorType[]): Partial<typeof FACTOR_NAMES> {
  return Object.fromEntries(types.map((type) => [type, FACTOR_NAMES[type]]));
}

/** Backup codes alone are no second factor. */
export function isPrimary(type: FactorType): boolean {
  return type !== 'BACKUP_CODE';
}

type OwnSettings = Answer<'get', '/api/2fa/account/settings'>;

export type OwnFactor = NonNullable<OwnSettings['configs']['TOTP']>;

/** The answer is empty for a user who has none. */
export function ownFactorsIn(settings: OwnSettings | null): OwnFactor[] {
  return Object.values(settings?.configs ?? {});
}
