import { apiJson, type Tenant, tenantKind } from '@thornbill/entities';
import { z } from 'zod';
import {
  contactFields,
  document,
  entityFields,
  name,
  readOnly,
  reference,
  without,
} from '../rest/schemas.js';

const fields = z.object({
  ...entityFields,
  title: name,
  name: readOnly(z.string()),
  region: readOnly(z.string()),
  tenantProfileId: reference,
  ...contactFields,
  additionalInfo: document,
});

export const tenantSchema = fields.transform(without('name', 'region'));
export const tenantInfoSchema = fields.extend({ tenantProfileName: z.string() });

export type TenantJson = z.input<typeof tenantSchema>;
export type TenantInfoJson = z.input<typeof tenantInfoSchema>;

export function tenantJson(tenant: Tenant): TenantJson {
  return apiJson(tenantKind, tenant);
}
