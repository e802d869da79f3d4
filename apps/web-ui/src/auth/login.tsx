import { Anchor, Button, Divider, Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { api } from '../api/client.js';
import { useBinding } from '../forms/binding.js';
import { SecretField, TextField } from '../forms/fields.js';
import { Form } from '../forms/form.js';
import { Problem } from '../ui/states.js';
import { useUrlState } from '../ui/url-state.js';
import { Card, focusFirstInput, submitButton } from './card.js';
import { keepWantedPage, type ProviderButton } from './login-steps.js';

const LAST_PROVIDER = 'thornbill.provider';
const DEAD_LINK = 'The provider in this link has been removed or switched off.';
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;

/** The host's, and the one that the link names or else that this browser used last. */
function useProviders(): { offered: ProviderButton[]; isLinkDead: boolean } {
  const linked = useUrlState()[0].get('provider');
  const named = linked ?? localStorage.getItem(LAST_PROVIDER);
  const oauth2ClientId = UUID.exec(named ?? '')?.[0];
  const { data } = useQuery({
    queryKey: ['providers', oauth2ClientId],
    queryFn: () => api.post('/api/noauth/oauth2Clients', { oauth2ClientId }),
  });
  const isFound = data?.some(({ url }) => url.endsWith(`/${oauth2ClientId?.toLowerCase() ?? ''}`));
  return { offered: data ?? [], isLinkDead: linked !== null && isFound === false };
}

function leaveFor({ url }: ProviderButton): void {
  localStorage.setItem(LAST_PROVIDER, UUID.exec(url)?.[0] ?? '');
  keepWantedPage();
}

interface Props {
  logIn: (username: string, password: string) => Promise<void>;
  /** Why the last attempt led back here. */
  problem?: string | undefined;
  /** The only providers that this user may take. */
  required?: ProviderButton[] | undefined;
}

export function Login({ logIn, problem, required }: Props): ReactNode {
  const form = useBinding({ username: '', password: '' });
  const [isTrying, setTrying] = useState(false);
  const { offered, isLinkDead } = useProviders();
  const providers = required ?? offered;
  const submit = async (): Promise<void> => {
    // A refusal of this attempt takes the place of the last one's.
    setTrying(true);
    await logIn(form.value.username, form.value.password);
    setTrying(false);
  };
  return (
    <Card
      title="Log in"
      footer={
        <Anchor component={Link} href="/login/forgot" size="sm">
          Forgot your password?
        </Anchor>
      }
    >
      {!isTrying && <Problem error={problem ?? (isLinkDead ? DEAD_LINK : undefined)} />}
      {providers.length > 0 && (
        <Stack gap="xs">
          {providers.map((provider) => (
            <Button
              key={provider.url}
              component="a"
              href={provider.url}
              variant={required ? 'filled' : 'default'}
              onClick={() => leaveFor(provider)}
            >
              Sign in with {provider.name}
            </Button>
          ))}
          <Divider label="or" color="var(--line)" mt={6} />
        </Stack>
      )}
      <div ref={focusFirstInput}>
        <Form submit={submit} buttons={submitButton('Log in')}>
          <TextField
            label="Email"
            type="email"
            autoComplete="username"
            required
            of={form.at('username')}
          />
          <SecretField
            label="Password"
            autoComplete="current-password"
            required
            of={form.at('password')}
          />
        </Form>
      </div>
    </Card>
  );
}
