import { BadInputError } from '@thornbill/model';
import { z } from 'zod';
import { type FactorType, isPrimary } from './second-factor.js';

export const MAX_BACKUP_CODES = 100;
/** A session's row outlasts this, so that a login's first step can never be used twice. */
const MAX_VERIFICATION_SECONDS = 86_400;

const verificationCodeLifetime = z.int().min(1).max(86_400).describe('In seconds.');
const ids = z.array(z.guid().toLowerCase()).nullish();

const provider = z.discriminatedUnion('providerType', [
  z.object({ providerType: z.literal('TOTP'), issuerName: z.string().trim().min(1).max(100) }),
  z.object({
    providerType: z.literal('SMS'),
    verificationCodeLifetime,
    smsVerificationMessageTemplate: z.string().max(500).includes('${code}'),
  }),
  z.object({ providerType: z.literal('EMAIL'), verificationCodeLifetime }),
  z.object({
    providerType: z.literal('BACKUP_CODE'),
    codesQuantity: z.int().min(1).max(MAX_BACKUP_CODES),
  }),
]);

export const twoFactorSettingsSchema = z
  .object({
    providers: z.array(provider),
    minVerificationCodeSendPeriod: z.int().min(5).max(3600).describe('In seconds.'),
    verificationCodeCheckRateLimit: z
      .string()
      .regex(/^[1-9]\d{0,2}:[1-9]\d{0,5}$/, 'Expected count:seconds, such as 3:900')
      .nullable()
      .default(null)
      .describe('Wrong codes per user, as `count:seconds`. By default `10:900`.'),
    maxVerificationFailuresBeforeUserLockout: z.int().min(0).nullable().default(null),
    totalAllowedTimeForVerification: z
      .int()
      .min(60)
      .max(MAX_VERIFICATION_SECONDS)
      .describe('In seconds.'),
    enforceTwoFa: z.boolean().default(false),
    enforcedUsersFilter: z
      .object({
        type: z.enum(['ALL_USERS', 'TENANT_ADMINISTRATORS', 'SYSTEM_ADMINISTRATORS']),
        tenantsIds: ids,
        tenantProfilesIds: ids,
      })
      .nullable()
      .default(null)
      .describe('By default all users.'),
  })
  .refine(
    ({ providers }) =>
      new Set(providers.map((each) => each.providerType)).size === providers.length,
    { path: ['providers'], error: 'A provider is listed twice' },
  )
  .refine(
    ({ enforceTwoFa, providers }) =>
      !enforceTwoFa || providers.some(({ providerType: type }) => isPrimary({ type })),
    { path: ['providers'], error: 'To enforce a second factor, offer more than backup codes' },
  );

export type TwoFactorSettings = z.output<typeof twoFactorSettingsSchema>;
export type FactorProvider = z.output<typeof provider>;

/** Undefined until the system's administrator has saved some. */
export const TWO_FACTOR_SETTINGS = {
  key: 'twoFaSettings',
  schema: twoFactorSettingsSchema.optional(),
};

/** One provider, with the settings that all share. */
export type Offer = FactorProvider & Omit<TwoFactorSettings, 'providers'>;

export function offerOf(settings: TwoFactorSettings | undefined, type: FactorType): Offer {
  const offered = settings?.providers.find(({ providerType }) => providerType === type);
  if (settings === undefined || offered === undefined)
    throw new BadInputError(`The system does not offer ${type} as a second factor`);
  return { ...settings, ...offered };
}
