import type { Uuid } from '@thornbill/model';
import { table } from '../common/table.js';

/** In the order in which they are offered. */
export const FACTOR_TYPES = ['TOTP', 'SMS', 'EMAIL', 'BACKUP_CODE'] as const;

export type FactorType = (typeof FACTOR_TYPES)[number];

/** A user's way to prove itself beyond its password. */
export interface SecondFactor {
  readonly userId: Uuid;
  readonly type: FactorType;
  readonly isDefault: boolean;
  /** The address or the number that its codes are sent to. */
  readonly contact: string | null;
  /** Encrypted: an authenticator app's secret, or the backup codes that are left. */
  readonly secrets: Buffer | null;
  /** The latest time steps whose codes an authenticator app has used up. */
  readonly usedSteps: number[];
  /** The session that last gave one of its codes, and when. */
  readonly provenIn: Uuid | null;
  readonly provenTime: number | null;
}

export const secondFactorTable = table<SecondFactor>(
  'second_factor',
  {
    userId: 'uuid',
    type: 'text',
    isDefault: 'boolean',
    contact: 'text',
    secrets: 'bytea',
    usedSteps: 'json',
    provenIn: 'uuid',
    provenTime: 'bigint',
  },
  ['userId', 'type'],
);

export const FACTOR_SECRETS = 'second factors';

/** Backup codes alone are no second factor. */
export function isPrimary({ type }: Pick<SecondFactor, 'type'>): boolean {
  return type !== 'BACKUP_CODE';
}
