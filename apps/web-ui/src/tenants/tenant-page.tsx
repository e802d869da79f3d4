import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { useApi } from '../api/queries.js';
import { contactLine } from '../entities/contact.js';
import { useUser } from '../shell/user.js';
import { ActionMenu, Loaded, Page, Tag, useIdParam } from '../ui/index.js';
import { AddUserButton, UserList } from '../users/user-list.js';
import { tenantActions } from './tenants.js';

export default function TenantPage(): ReactNode {
  const tenantId = useIdParam();
  const { canManage } = useUser();
  return (
    <Loaded from={useApi('/api/tenant/info/{tenantId}', { tenantId })}>
      {(tenant) => (
        <Page
          title={tenant.title}
          status={<Tag>{tenant.tenantProfileName} profile</Tag>}
          description={contactLine(tenant)}
          parent={{ label: 'Tenants', href: '/tenants' }}
          actions={
            canManage && (
              <>
                <AddUserButton of={{ authority: 'TENANT_ADMIN', tenantId: tenant.id }} />
                <ActionMenu large label="Tenant actions" actions={tenantActions(tenant)} />
              </>
            )
          }
        >
          <UserList
            load={(link) => api.page('/api/tenant/{tenantId}/users', { ...link, tenantId })}
          />
        </Page>
      )}
    </Loaded>
  );
}
