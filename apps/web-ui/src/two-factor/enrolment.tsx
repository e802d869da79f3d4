import { Box, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Api } from '../api/client.js';
import type { Answer } from '../api/operations.js';
import { useBinding } from '../forms/binding.js';
import { TextField } from '../forms/fields.js';
import { Form } from '../forms/form.js';
import { CodeBlock } from '../ui/bits.js';
import { deferred } from '../ui/deferred.js';
import { Loaded } from '../ui/states.js';
import { CodeField, SendCode } from './code-form.js';
import type { FactorType } from './factors.js';

const QrCode = deferred(() => import('./qr-code.js'));

type Proposal = Answer<'post', '/api/2fa/account/config/generate'>;

interface Props {
  client: Api;
  type: FactorType;
  onDone: () => unknown;
  buttons: (isPending: boolean) => ReactNode;
}

/** Sets up an app, an address or a number, which must give a code to show that it works. */
export function Enrolment(props: Props): ReactNode {
  const { client, type: providerType } = props;
  const proposal = useQuery({
    queryKey: ['proposed factor', providerType],
    queryFn: () => client.post('/api/2fa/account/config/generate', { providerType }),
    // Each call makes another secret.
    staleTime: 'static',
    gcTime: 0,
  });
  return <Loaded from={proposal}>{(loaded) => <Fields {...props} proposal={loaded} />}</Loaded>;
}

function Fields({ client, proposal, onDone, buttons }: Props & { proposal: Proposal }): ReactNode {
  const { value: factor, set } = useBinding(proposal);
  const code = useBinding('');
  const send = (): Promise<unknown> => client.post('/api/2fa/account/config/submit', {}, factor);
  const submit = (): Promise<unknown> =>
    client.post('/api/2fa/account/config', { verificationCode: code.value }, factor).then(onDone);
  return (
    <Form submit={submit} buttons={buttons}>
      {factor.providerType === 'TOTP' && <Secret authUrl={factor.authUrl} />}
      {factor.providerType === 'EMAIL' && (
        <>
          <TextField
            label="Email"
            type="email"
            required
            of={{ value: factor.email, set: (email) => set({ ...factor, email }) }}
          />
          <SendCode contact={factor.email} send={send} />
        </>
      )}
      {factor.providerType === 'SMS' && (
        <>
          <TextField
            label="Phone"
            placeholder="+15551234567"
            description="With the country code."
            required
            of={{
              value: factor.phoneNumber,
              set: (phoneNumber) => set({ ...factor, phoneNumber }),
            }}
          />
          <SendCode contact={factor.phoneNumber} send={send} />
        </>
      )}
      <CodeField of={code} />
    </Form>
  );
}

function Secret({ authUrl }: { authUrl: string }): ReactNode {
  return (
    <>
      <Text size="sm">Scan this with an authenticator app, and enter the code that it shows.</Text>
      <Box w={212} h={212} mx="auto">
        <QrCode text={authUrl} />
      </Box>
      <CodeBlock titled label="Or type in this key">
        {new URL(authUrl).searchParams.get('secret') ?? ''}
      </CodeBlock>
    </>
  );
}
