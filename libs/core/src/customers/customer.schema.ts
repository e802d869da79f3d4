import { apiJson, type Customer, customerKind } from '@thornbill/entities';
import { z } from 'zod';
import {
  contactFields,
  document,
  name,
  readOnly,
  tenantEntityFields,
  without,
} from '../rest/schemas.js';

export const customerSchema = z
  .object({
    ...tenantEntityFields,
    title: name,
    name: readOnly(z.string()),
    ...contactFields,
    additionalInfo: document,
  })
  .transform(without('name', 'tenantId'));

export type CustomerJson = z.input<typeof customerSchema>;

export function customerJson(customer: Customer): CustomerJson {
  return apiJson(customerKind, customer);
}
