import { z } from 'zod';

function password(description: string): z.ZodType<string | undefined> {
  return z
    .string()
    .refine(
      (text) => text.length >= 6 && Buffer.byteLength(text) <= 72,
      'must have at least 6 characters and at most 72 bytes',
    )
    .optional()
    .describe(description);
}

export const accountSettings = {
  THORNBILL_SYSADMIN_PASSWORD: password(
    'First password of sysadmin@thornbill.local. Generated and printed once if unset.',
  ),
  THORNBILL_TENANT_PASSWORD: password('The same for tenant@thornbill.local.'),
};
