import { Injectable } from '@nestjs/common';
import { Database, type Sql } from '@thornbill/database';
import { deriveId } from '@thornbill/model';
import { z } from 'zod';
import { Actions } from '../audit/actions.js';
import { requireSysadmin, type Scope } from '../common/scope.js';
import { passwordPolicySchema } from './password-policy.js';

const INT_MAX = 2 ** 31 - 1;
const linkHours = z.int().min(1).max(24).default(24);

/** One document of the system's settings for logging in. Its schema gives the defaults. */
export interface SettingsSection<Value> {
  readonly key: string;
  readonly schema: z.ZodType<Value>;
}

export const PASSWORD_SETTINGS = {
  key: 'securitySettings',
  schema: z
    .object({
      passwordPolicy: passwordPolicySchema.prefault({}),
      maxFailedLoginAttempts: z.int().min(0).max(INT_MAX).nullable().default(null),
      userLockoutNotificationEmail: z.email().or(z.literal('')).nullable().default(null),
      mobileSecretKeyLength: z.int().nullable().default(64).describe('Kept, and not used.'),
      userActivationTokenTtl: linkHours.describe('In hours.'),
      passwordResetTokenTtl: linkHours.describe('In hours.'),
    })
    .prefault({}),
};

export const TOKEN_SETTINGS = {
  key: 'jwt',
  schema: z
    .object({
      tokenExpirationTime: z.int().min(60).default(9000).describe('In seconds.'),
      refreshTokenExpTime: z.int().min(900).max(INT_MAX).default(604_800).describe('In seconds.'),
      // Proxies and scripts written for ThingsBoard check it.
      tokenIssuer: z.string().min(1).max(255).default('thingsboard.io'),
      tokenSigningKey: z
        .literal('', 'It derives from the secret key, which `thornbill rotate-key` changes')
        .nullable()
        .default(null),
    })
    .refine(
      ({ tokenExpirationTime, refreshTokenExpTime }) => tokenExpirationTime < refreshTokenExpTime,
      {
        path: ['refreshTokenExpTime'],
        error: 'A refresh token must outlive its access token',
      },
    )
    .prefault({}),
};

/** Read anew each time, so that a change holds at once in every process. Only logins read them. */
@Injectable()
export class SecuritySettings {
  constructor(
    private readonly database: Database,
    private readonly actions: Actions,
  ) {}

  async read<Value>(
    { key, schema }: SettingsSection<Value>,
    sql: Sql = this.database,
  ): Promise<Value> {
    const [stored] = await sql.query<{ value: unknown }>(
      'SELECT value FROM security_settings WHERE key = $1',
      [key],
    );
    return schema.parse(stored?.value);
  }

  async save<Value>(scope: Scope, { key }: SettingsSection<Value>, value: Value): Promise<void> {
    requireSysadmin(scope);
    await this.database.transaction(async (transaction) => {
      await transaction.query(
        'INSERT INTO security_settings VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value = $2',
        [key, JSON.stringify(value)],
      );
      await this.actions.record(transaction, scope, {
        type: 'UPDATED',
        entityId: { entityType: 'ADMIN_SETTINGS', id: deriveId('admin settings', key) },
        entityName: key,
        data: { entity: value },
      });
    });
  }
}
