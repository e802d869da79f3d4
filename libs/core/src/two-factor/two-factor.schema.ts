import { FACTOR_TYPES, MAX_BACKUP_CODES } from '@thornbill/entities';
import { z } from 'zod';
import { flag, readOnly } from '../rest/schemas.js';

export const factorType = z.enum(FACTOR_TYPES);
export const typeQuery = z.object({ providerType: factorType });
export const typedCode = z.string().max(100);
export const codeQuery = typeQuery.extend({ verificationCode: typedCode });

export type TypeQuery = z.output<typeof typeQuery>;
export type CodeQuery = z.output<typeof codeQuery>;

/** A factor as `generate` proposes it, and as it is posted to be set up. */
export const newFactor = z.discriminatedUnion('providerType', [
  z.object({ providerType: z.literal('TOTP'), useByDefault: flag, authUrl: z.string().max(2000) }),
  z.object({ providerType: z.literal('SMS'), useByDefault: flag, phoneNumber: z.string().max(50) }),
  z.object({
    providerType: z.literal('EMAIL'),
    useByDefault: flag,
    email: z.email({ pattern: z.regexes.unicodeEmail }).max(255),
  }),
  z.object({
    providerType: z.literal('BACKUP_CODE'),
    useByDefault: flag,
    codes: z
      .array(z.string().regex(/^[\da-z]{8,100}$/i))
      .min(1)
      .max(MAX_BACKUP_CODES),
    codesLeft: readOnly(z.number()),
  }),
]);

export type NewFactor = z.output<typeof newFactor>;

const storedFactor = z.object({
  providerType: factorType,
  useByDefault: z.boolean(),
  authUrl: z.null().optional(),
  phoneNumber: z.string().nullish(),
  email: z.string().nullish(),
  codes: z.null().optional(),
  codesLeft: z.number().optional(),
});

export const accountSettings = z.object({ configs: z.partialRecord(factorType, storedFactor) });

export type AccountSettings = z.input<typeof accountSettings>;
