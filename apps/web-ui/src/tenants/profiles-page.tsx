import { Gauge } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { AddNamedButton, profileName } from '../entities/named.js';
import { useUser } from '../shell/user.js';
import { CREATED, Empty, Page, PagedList } from '../ui/index.js';
import { profileActions, type TenantProfile } from './profiles.js';

async function create(name: string): Promise<string> {
  const { id } = await api.post(
    '/api/tenantProfile',
    {},
    { name, profileData: { configuration: { type: 'DEFAULT' } } },
  );
  return `/tenant-profiles/${id.id}`;
}

export default function ProfilesPage(): ReactNode {
  const { canManage } = useUser();
  return (
    <Page
      title="Tenant profiles"
      actions={canManage && <AddNamedButton noun="profile" create={create} />}
    >
      <PagedList<TenantProfile>
        label="Tenant profiles"
        load={(link) => api.page('/api/tenantProfiles', link)}
        href={({ id }) => `/tenant-profiles/${id.id}`}
        columns={[
          profileName(),
          {
            title: 'Queues',
            cell: ({ isolatedTbRuleEngine }) => (isolatedTbRuleEngine ? 'Its own' : 'Shared'),
          },
          CREATED,
        ]}
        actions={(profile) => (canManage ? profileActions(profile) : [])}
        empty={<Empty icon={Gauge} title="No tenant profiles" />}
      />
    </Page>
  );
}
