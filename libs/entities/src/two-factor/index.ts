import { Feature } from '../common/feature.js';
import { resealColumn } from '../installation/reseal-column.js';
import { CodeChecks } from './code-checks.js';
import { createSecondFactors } from './migrations/create-second-factors.js';
import { FACTOR_SECRETS, secondFactorTable } from './second-factor.js';
import { SecondFactors } from './second-factors.js';

export * from './code-checks.js';
export { FACTOR_TYPES, type FactorType, type SecondFactor } from './second-factor.js';
export * from './second-factors.js';
export { newAuthUrl, secretIn } from './totp.js';
export * from './two-factor-settings.js';

/** A factor whose secret is lost stays, and passes no code, so that a password never suffices. */
export const resealSecondFactors = resealColumn({
  table: 'second_factor',
  purpose: FACTOR_SECRETS,
  nameSql: `format('The user %s: the second factor %s', (SELECT email FROM app_user WHERE id = user_id), type)`,
});

export const twoFactorFeature = new Feature({
  tables: [
    { table: secondFactorTable, deletion: 'cascade' },
    { table: 'sent_code', deletion: 'cascade' },
  ],
  migrations: [createSecondFactors],
  services: [CodeChecks, SecondFactors],
});
