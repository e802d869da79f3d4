import { z } from 'zod';

const network = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]);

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
  THORNBILL_PUBLIC_URL: z
    .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
    .transform((url) => url.replace(/\/+$/, ''))
    .optional()
    .describe('Where users reach Thornbill. Links in mail start with it, or else with localhost.'),
  THORNBILL_TRUSTED_PROXIES: z
    .string()
    .refine(
      (list) => list.split(',').every((entry) => network.safeParse(entry.trim()).success),
      'must list IP addresses or CIDR ranges, with commas between them',
    )
    .optional()
    .describe(
      "Addresses or CIDR ranges of the proxies whose `X-Forwarded-For` gives a client's address.",
    ),
};
