import { LayoutDashboard } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { type Dashboard, idOrNull } from '../api/entities.js';
import { useUser } from '../shell/user.js';
import { CREATED, Empty, PagedList } from '../ui/index.js';
import { customersOf, dashboardActions } from './dashboards.js';

/** The dashboards of the given customer, or else all that the user may see. */
export function DashboardList({
  ofCustomer,
  addButton,
}: {
  ofCustomer?: string;
  addButton?: ReactNode;
}): ReactNode {
  const user = useUser();
  const customerId = ofCustomer ?? idOrNull(user.customerId);
  return (
    <PagedList<Dashboard>
      label="Dashboards"
      defaultSort="title"
      load={(link) =>
        customerId
          ? api.page('/api/customer/{customerId}/dashboards', { ...link, customerId })
          : api.page('/api/tenant/dashboards', link)
      }
      href={({ id }) => `/dashboards/${id.id}`}
      columns={[
        { title: 'Title', sort: 'title', cell: ({ title }) => title },
        !customerId && { title: 'Customers', cell: customersOf },
        CREATED,
      ]}
      actions={
        user.isTenantAdmin ? (dashboard) => dashboardActions(dashboard, user.canManage) : undefined
      }
      empty={
        <Empty icon={LayoutDashboard} title="No dashboards yet" action={addButton}>
          {customerId
            ? 'Dashboards show here once they are assigned.'
            : 'Arrange live charts, values and switches on a page, and share it with a customer.'}
        </Empty>
      }
    />
  );
}
