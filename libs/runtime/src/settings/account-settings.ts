import { z } from 'zod';

const network = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]);

/** As of a hybrid mobile app: `capacitor://localhost`. */
const APP_ORIGIN = /^(?!https?:)[a-z][a-z\d+.-]*:\/\/[\w.-]+$/;

/** As a browser spells it, if only case, a default port or a last slash differs. */
function asOrigin(given: string): string {
  const url = URL.parse(given);
  return url?.href === `${url?.origin ?? ''}/` && !given.includes('*') ? url.origin : given;
}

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
  THORNBILL_CORS_ORIGINS: z
    .string()
    .optional()
    .transform((list): string[] => list?.match(/[^\s,]+/g)?.map(asOrigin) ?? [])
    .refine(
      (origins) =>
        origins.every(
          (each) =>
            each === '*' ||
            (URL.parse(each)?.origin === each && !each.includes('*')) ||
            APP_ORIGIN.test(each),
        ),
      'must list origins such as https://app.example.com, without paths, or be *',
    )
    .describe(
      'Origins whose pages may call the REST API and the device HTTP API, with commas, or `*` for all.',
    ),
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
