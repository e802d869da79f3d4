import { Building2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Customer } from '../api/entities.js';
import { contactColumns } from '../entities/contact.js';
import { useUser } from '../shell/user.js';
import { AddButton, CREATED, Empty, openDialog, Page, PagedList } from '../ui/index.js';
import { customerActions, CustomerDialog } from './customers.js';

export default function CustomersPage(): ReactNode {
  const { canManage } = useUser();
  const add = canManage && (
    <AddButton onClick={() => openDialog(<CustomerDialog />)}>Add customer</AddButton>
  );
  return (
    <Page title="Customers" actions={add}>
      <PagedList<Customer>
        label="Customers"
        load={(link) => api.page('/api/customers', link)}
        href={({ id }) => `/customers/${id.id}`}
        columns={[...contactColumns(), CREATED]}
        actions={(customer) => (canManage ? customerActions(customer) : [])}
        empty={
          <Empty icon={Building2} title="No customers yet" action={add}>
            A customer’s users see only the devices, assets and dashboards that you assign to it.
          </Empty>
        }
      />
    </Page>
  );
}
