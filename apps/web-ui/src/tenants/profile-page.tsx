import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { useApi } from '../api/queries.js';
import {
  type Binding,
  ListField,
  LongTextField,
  PageForm,
  SwitchField,
  TextField,
} from '../forms/index.js';
import { navigate } from '../shell/leave-guard.js';
import { useUser } from '../shell/user.js';
import { newQueue, QueueFields } from '../system/queue-fields.js';
import { ActionMenu, Loaded, Page, PageTabs, Panel, Tag, useIdParam } from '../ui/index.js';
import { IgnoredLimits, ProcessingFields, Quotas, RateLimits } from './limits.js';
import { profileActions, type TenantProfile } from './profiles.js';

export default function ProfilePage(): ReactNode {
  const tenantProfileId = useIdParam();
  const { canManage } = useUser();
  const base = `/tenant-profiles/${tenantProfileId}`;
  return (
    <Loaded from={useApi('/api/tenantProfile/{tenantProfileId}', { tenantProfileId })}>
      {(profile) => (
        <Page
          title={profile.name}
          layout="form"
          status={profile.default && <Tag color="brand">Default</Tag>}
          parent={{ label: 'Tenant profiles', href: '/tenant-profiles' }}
          actions={
            canManage && (
              <ActionMenu
                large
                label="Profile actions"
                actions={profileActions(profile, () => navigate('/tenant-profiles'))}
              />
            )
          }
        >
          <PageForm
            stored={profile}
            tabsOf={base}
            readOnly={!canManage}
            save={(draft) => api.post('/api/tenantProfile', {}, draft)}
          >
            {(form) => {
              const configuration = form.at('profileData').at('configuration');
              return (
                <PageTabs
                  base={base}
                  tabs={[
                    {
                      path: 'general',
                      label: 'General',
                      content: <General form={form} />,
                    },
                    { path: 'quotas', label: 'Quotas', content: <Quotas of={configuration} /> },
                    {
                      path: 'rate-limits',
                      label: 'Rate limits',
                      content: <RateLimits of={configuration} />,
                    },
                    { path: 'queues', label: 'Queues', content: <OwnQueues form={form} /> },
                  ]}
                />
              );
            }}
          </PageForm>
        </Page>
      )}
    </Loaded>
  );
}

function General({ form }: { form: Binding<TenantProfile> }): ReactNode {
  const configuration = form.at('profileData').at('configuration');
  return (
    <>
      <Panel>
        <TextField label="Name" required of={form.at('name')} />
        <LongTextField label="Description" of={form.at('description')} />
        <ProcessingFields of={configuration} />
      </Panel>
      <IgnoredLimits of={configuration} />
    </>
  );
}

function OwnQueues({ form }: { form: Binding<TenantProfile> }): ReactNode {
  const { isolatedTbRuleEngine, profileData } = form.value;
  const isolate = (isOn: boolean): void =>
    form.patch({
      isolatedTbRuleEngine: isOn,
      profileData: { ...profileData, queueConfiguration: isOn ? [newQueue('Main')] : null },
    });
  return (
    <Panel>
      <SwitchField
        label="Each tenant has its own queues"
        description="Its backlog then delays no other tenant. One of the queues must be named Main."
        of={{ value: isolatedTbRuleEngine, set: isolate }}
      />
      {isolatedTbRuleEngine && (
        <ListField
          noun="queue"
          of={form.at('profileData').at('queueConfiguration')}
          blank={() => newQueue('')}
        >
          {(queue) => <QueueFields of={queue} />}
        </ListField>
      )}
    </Panel>
  );
}
