import { apiJson, type Customer, type Dashboard, dashboardKind } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { exportSchema } from '../resources/resource.schema.js';
import {
  document,
  flag,
  idOf,
  name,
  nullable,
  readOnly,
  requiredReference,
  tenantEntityFields,
  text,
  without,
} from '../rest/schemas.js';

const MAX_RESOURCES = 500;

const assignedCustomer = z.object({ customerId: requiredReference, title: text, public: flag });

export const dashboardSchema = z
  .object({
    ...tenantEntityFields,
    title: name,
    name: readOnly(z.string()),
    image: text,
    mobileHide: flag,
    mobileOrder: nullable(z.int32()),
    assignedCustomers: nullable(z.array(assignedCustomer)),
    configuration: document,
    resources: nullable(z.array(exportSchema).max(MAX_RESOURCES)).describe(
      'The images and resources that it links to. A save imports them.',
    ),
  })
  .transform((body) => ({
    ...without('name', 'tenantId', 'assignedCustomers')(body),
    customerIds: (body.assignedCustomers ?? []).map(({ customerId }) => customerId),
  }));

export type DashboardJson = z.input<typeof dashboardSchema>;

/** With the titles of the customers that the caller may see. An info, if it comes without its configuration. */
export function dashboardJson(
  dashboard: Dashboard,
  customers: ReadonlyMap<Uuid, Customer>,
): DashboardJson {
  const assigned = dashboard.customerIds
    .flatMap((id) => customers.get(id) ?? [])
    .map(({ id, title, isPublic }) => ({
      customerId: idOf('CUSTOMER', id),
      title,
      public: isPublic,
    }));
  return {
    ...apiJson(dashboardKind, dashboard),
    assignedCustomers: assigned.length > 0 ? assigned : null,
  };
}
