import type { Tenant } from '@thornbill/entities';
import { z } from 'zod';
import {
  document,
  entityFields,
  idOf,
  name,
  readOnly,
  reference,
  text,
  without,
} from '../rest/schemas.js';

const fields = z.object({
  ...entityFields,
  title: name,
  name: readOnly(z.string()),
  region: readOnly(z.string()),
  tenantProfileId: reference,
  country: text,
  state: text,
  city: text,
  address: text,
  address2: text,
  zip: text,
  phone: text,
  email: text,
  additionalInfo: document,
});

export const tenantSchema = fields.transform(without('name', 'region'));
export const tenantInfoSchema = fields.extend({ tenantProfileName: z.string() });

export type TenantJson = z.input<typeof tenantSchema>;
export type TenantInfoJson = z.input<typeof tenantInfoSchema>;

export function tenantJson(tenant: Tenant): TenantJson {
  return {
    ...tenant,
    id: idOf('TENANT', tenant.id),
    name: tenant.title,
    region: 'Global',
    tenantProfileId: idOf('TENANT_PROFILE', tenant.tenantProfileId),
  };
}
