import type { TenantProfile } from '@thornbill/entities';
import { z } from 'zod';
import { queueSettingsSchema } from '../queues/queue.schema.js';
import { entityFields, flag, idOf, name, nullable, text, without } from '../rest/schemas.js';

const MAX_QUEUES = 20;
const RATE_FIELD = /(RateLimits?|LimitsConfiguration)$/;

/** `capacity:seconds` pairs, each with a period of its own. */
function isRate(value: unknown): boolean {
  if (value === null || value === '') return true;
  if (typeof value !== 'string') return false;
  const periods = value.split(',').map((pair) => /^[1-9]\d*:([1-9]\d*)$/.exec(pair)?.[1]);
  return !periods.includes(undefined) && new Set(periods).size === periods.length;
}

const configuration = z
  .looseObject({ type: z.literal('DEFAULT'), jsonTypeCastEnabled: z.boolean().nullish() })
  .superRefine((fields, context) => {
    for (const [field, value] of Object.entries(fields)) {
      if (!RATE_FIELD.test(field) || isRate(value)) continue;
      const message = 'Expected capacity:seconds pairs with distinct periods, as in 100:1,2000:60';
      context.addIssue({ code: 'custom', path: [field], message });
    }
  });

export const tenantProfileSchema = z
  .object({
    id: entityFields.id,
    createdTime: entityFields.createdTime,
    name,
    description: text,
    default: flag,
    isolatedTbRuleEngine: flag,
    profileData: z.object({
      configuration,
      queueConfiguration: nullable(z.array(queueSettingsSchema).max(MAX_QUEUES)),
    }),
  })
  .transform((body) => ({ ...without('default')(body), isDefault: body.default }));

export type TenantProfileJson = z.input<typeof tenantProfileSchema>;

export function tenantProfileJson(profile: TenantProfile): TenantProfileJson {
  const { id, isDefault, version, profileData, ...fields } = profile;
  return {
    ...fields,
    id: idOf('TENANT_PROFILE', id),
    default: isDefault,
    profileData: profileData as TenantProfileJson['profileData'],
  };
}
