import { Button } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { perform, useApi } from '../api/queries.js';
import { ChoiceField, PageForm, Row, TextField } from '../forms/index.js';
import { navigate } from '../shell/leave-guard.js';
import { useUser } from '../shell/user.js';
import { ActionMenu, CodeBlock, Loaded, Page, Panel, Status, useIdParam } from '../ui/index.js';
import { ConnectionFields } from './connection-fields.js';
import { MapperPanels } from './mapper-panels.js';
import { deleteProvider, type Provider, REQUIRED_FOR, showOnThisHost } from './providers.js';

const LIST = { label: 'Single sign-on', href: '/sign-on' };

export default function ProviderPage(): ReactNode {
  const id = useIdParam();
  const { canManage, isTenantAdmin } = useUser();
  return (
    <Loaded from={useApi('/api/oauth2/client/{oauth2ClientId}', { oauth2ClientId: id })}>
      {(provider) => (
        <Page
          title={provider.title}
          parent={LIST}
          layout="form"
          actions={
            <>
              <Button component="a" variant="default" href={`/oauth2/authorization/${id}`}>
                Sign in with it
              </Button>
              <ActionMenu
                large
                label="More actions"
                actions={[canManage && deleteProvider(provider, () => navigate(LIST.href))]}
              />
            </>
          }
        >
          <Panel
            title="Addresses"
            description="Register the first with the provider, and give the second to your users. Both must start with the address at which they open the console."
          >
            <CodeBlock
              titled
              label="Redirect address"
            >{`${location.origin}${provider.redirectPath ?? ''}`}</CodeBlock>
            <CodeBlock
              titled
              label="Sign-in link"
            >{`${location.origin}/login?provider=${id}`}</CodeBlock>
            {!isTenantAdmin && <OnThisHost id={id} />}
          </Panel>
          <PageForm<Provider>
            stored={provider}
            readOnly={!canManage}
            save={(draft) => api.post('/api/oauth2/client', {}, draft)}
          >
            {(form) => (
              <>
                <Panel title="Connection">
                  <ConnectionFields of={form} />
                </Panel>
                <Panel title="Login">
                  <Row>
                    <TextField
                      label="Name on the button"
                      placeholder={provider.title}
                      of={form.at('loginButtonLabel')}
                    />
                    <ChoiceField
                      label="Required for"
                      description={`Their passwords stop working${isTenantAdmin ? '' : ', in every tenant that requires no provider of its own'}. Somebody must have signed in this way first.`}
                      choices={REQUIRED_FOR}
                      of={form.at('requiredFor')}
                    />
                  </Row>
                </Panel>
                <MapperPanels of={form.at('mapperConfig')} />
              </>
            )}
          </PageForm>
        </Page>
      )}
    </Loaded>
  );
}

function OnThisHost({ id }: { id: string }): ReactNode {
  const { canManage } = useUser();
  const { data: buttons } = useQuery({
    queryKey: ['providers'],
    queryFn: () => api.post('/api/noauth/oauth2Clients', {}),
  });
  if (buttons?.some(({ url }) => url.endsWith(id)))
    return <Status on>Shown on this host’s login page</Status>;
  return (
    buttons &&
    canManage && (
      <Button variant="default" w="fit-content" onClick={() => void perform(showOnThisHost(id))}>
        Show on this host’s login page
      </Button>
    )
  );
}
