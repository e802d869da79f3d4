import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { Body } from '../api/operations.js';
import { announce } from '../api/queries.js';
import { isImpersonated, storeTokens } from '../api/session.js';
import { confirmed, NewPasswordFields, NO_PASSWORD } from '../auth/new-password.js';
import { Form, PageForm, SecretField, useBinding } from '../forms/index.js';
import { HomeFields, TenantHome } from '../home-dashboards/home-fields.js';
import { Preferences } from '../inbox/preferences.js';
import { useUser } from '../shell/user.js';
import { OwnFactors } from '../two-factor/own-factors.js';
import { Page, PageTabs, Panel } from '../ui/index.js';
import { ApiKeys } from './api-keys.js';
import { Sessions } from './sessions.js';
import { PersonFields } from './user-list.js';

export default function AccountPage(): ReactNode {
  const { isTenantAdmin } = useUser();
  return (
    <Page title="Account">
      <PageTabs
        base="/account"
        tabs={[
          { path: 'profile', label: 'Profile', content: <Profile /> },
          { path: 'notifications', label: 'Notifications', content: <Preferences /> },
          { path: 'password', label: 'Password', content: <Password /> },
          { path: 'two-factor', label: 'Two-factor login', content: <OwnFactors /> },
          !isImpersonated() && { path: 'sessions', label: 'Sessions', content: <Sessions /> },
          { path: 'api-keys', label: 'API keys', content: <ApiKeys /> },
          isTenantAdmin && { path: 'tenant', label: 'Tenant', content: <TenantHome /> },
        ]}
      />
    </Page>
  );
}

function Profile(): ReactNode {
  const { canWrite, canManage, isTenantAdmin, ...user } = useUser();
  return (
    <div className="narrow">
      <PageForm<Body<'post', '/api/user'>>
        stored={user}
        readOnly={!canWrite}
        save={(draft) => api.post('/api/user', {}, draft)}
      >
        {(form) => (
          <Panel>
            <PersonFields of={form} />
            {user.authority !== 'SYS_ADMIN' && (
              <HomeFields
                of={form.at('additionalInfo')}
                description="It takes the place of your home page."
              />
            )}
          </Panel>
        )}
      </PageForm>
    </div>
  );
}

function Password(): ReactNode {
  const current = useBinding('');
  const chosen = useBinding(NO_PASSWORD);
  const submit = async (): Promise<void> => {
    const answer = await api.post(
      '/api/auth/changePassword',
      {},
      { currentPassword: current.value, newPassword: confirmed(chosen.value) },
    );
    storeTokens('scope' in answer ? null : answer);
    current.set('');
    chosen.set(NO_PASSWORD);
    announce('Your password is changed');
  };
  return (
    <div className="narrow">
      <Form
        submit={submit}
        buttons={(isPending) => (
          <Button type="submit" w="fit-content" loading={isPending}>
            Change password
          </Button>
        )}
      >
        <Panel
          title="Change your password"
          description="Your other sessions end. API keys keep working."
        >
          <SecretField
            label="Current password"
            autoComplete="current-password"
            required
            of={current}
          />
          <NewPasswordFields of={chosen} />
        </Panel>
      </Form>
    </div>
  );
}
