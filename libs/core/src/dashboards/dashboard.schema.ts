import type { Customer, Dashboard } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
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
  withIds,
  without,
} from '../rest/schemas.js';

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
  })
  .transform((body) => ({
    ...without('name', 'tenantId', 'assignedCustomers')(body),
    customerIds: (body.assignedCustomers ?? []).map(({ customerId }) => customerId),
  }));

export type DashboardJson = z.input<typeof dashboardSchema>;

/** An info, if the dashboard comes without its configuration. */
export function dashboardJson(
  dashboard: Dashboard,
  customers: ReadonlyMap<Uuid, Customer>,
): DashboardJson {
  const { customerIds, ...json } = withIds('DASHBOARD', dashboard);
  const assigned = customerIds
    .flatMap((id) => customers.get(id) ?? [])
    .map(({ id, title, isPublic }) => ({
      customerId: idOf('CUSTOMER', id),
      title,
      public: isPublic,
    }));
  return {
    ...json,
    name: dashboard.title,
    assignedCustomers: assigned.length > 0 ? assigned : null,
    ...(dashboard.configuration !== undefined && { externalId: null, resources: null }),
  };
}
