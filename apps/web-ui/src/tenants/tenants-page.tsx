import { Building2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { contactColumns } from '../entities/contact.js';
import { useUser } from '../shell/user.js';
import { AddButton, CREATED, Empty, openDialog, Page, PagedList } from '../ui/index.js';
import { type Tenant, tenantActions, TenantDialog } from './tenants.js';

export default function TenantsPage(): ReactNode {
  const { canManage } = useUser();
  const add = canManage && (
    <AddButton onClick={() => openDialog(<TenantDialog />)}>Add tenant</AddButton>
  );
  return (
    <Page title="Tenants" actions={add}>
      <PagedList<Tenant>
        label="Tenants"
        load={(link) => api.page('/api/tenantInfos', link)}
        href={({ id }) => `/tenants/${id.id}`}
        columns={[
          ...contactColumns(),
          { title: 'Profile', minor: true, cell: ({ tenantProfileName }) => tenantProfileName },
          CREATED,
        ]}
        actions={(tenant) => (canManage ? tenantActions(tenant) : [])}
        empty={
          <Empty icon={Building2} title="No tenants yet" action={add}>
            Each tenant has its own users, devices and rules, and sees nothing of the others.
          </Empty>
        }
      />
    </Page>
  );
}
