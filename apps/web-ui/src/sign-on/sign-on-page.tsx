import { Text } from '@mantine/core';
import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { perform } from '../api/queries.js';
import { EntityDialog } from '../entities/entity-dialog.js';
import { SwitchField, useBinding } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import { AddButton, CREATED, Empty, openDialog, Page, PagedList, PageTabs } from '../ui/index.js';
import { ConnectionFields } from './connection-fields.js';
import { Domains } from './domains.js';
import {
  deleteProvider,
  pageOfProvider,
  type Provider,
  REQUIRED_FOR,
  showOnThisHost,
} from './providers.js';

const NEW_PROVIDER: Provider = {
  issuerUri: '',
  clientId: '',
  scope: ['openid', 'email', 'profile'],
  mapperConfig: { newUserRole: 'OPERATOR' },
};

export default function SignOnPage(): ReactNode {
  const { isTenantAdmin } = useUser();
  return (
    <Page
      title="Single sign-on"
      description={
        isTenantAdmin
          ? 'Your users log in with their company’s account.'
          : 'The system’s providers can sign in the users of every tenant.'
      }
    >
      {isTenantAdmin ? (
        <Providers />
      ) : (
        <PageTabs
          base="/sign-on"
          tabs={[
            { path: 'providers', label: 'Providers', content: <Providers /> },
            { path: 'domains', label: 'Domains', content: <Domains /> },
          ]}
        />
      )}
    </Page>
  );
}

function Providers(): ReactNode {
  const { canManage } = useUser();
  return (
    <PagedList
      label="Providers"
      load={(link) => api.page('/api/oauth2/client/infos', link)}
      href={({ id }) => pageOfProvider(id.id)}
      buttons={
        canManage && (
          <AddButton onClick={() => openDialog(<NewProviderDialog />)}>Add provider</AddButton>
        )
      }
      empty={
        <Empty icon={KeyRound} title="No providers yet">
          Connect Keycloak, Microsoft Entra or another OpenID Connect or OAuth 2.0 provider.
        </Empty>
      }
      columns={[
        { title: 'Title', sort: 'title', cell: ({ title }) => title },
        { title: 'Required for', cell: ({ requiredFor }) => REQUIRED_FOR[requiredFor] },
        CREATED,
      ]}
      actions={(provider) => [canManage && deleteProvider(provider)]}
    />
  );
}

function NewProviderDialog(): ReactNode {
  const { isTenantAdmin } = useUser();
  const isShown = useBinding(!isTenantAdmin);
  const save = async (draft: Provider): Promise<{ id: { id: string } }> => {
    const saved = await api.post('/api/oauth2/client', {}, draft);
    // Its failure must not keep the dialog open, where the provider would be added again.
    if (isShown.value) await perform(showOnThisHost(saved.id.id));
    return saved;
  };
  return (
    <EntityDialog noun="provider" initial={NEW_PROVIDER} save={save} pageOf={pageOfProvider}>
      {(form) => (
        <>
          <ConnectionFields of={form} />
          {!isTenantAdmin && (
            <SwitchField label={`Show on the login page of ${location.host}`} of={isShown} />
          )}
          <Text size="sm" c="dimmed">
            The next page has the redirect address to register, and the rules for new users.
          </Text>
        </>
      )}
    </EntityDialog>
  );
}
