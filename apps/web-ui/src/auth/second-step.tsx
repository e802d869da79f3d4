import { Button, Stack } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { Api } from '../api/client.js';
import { useChange } from '../api/queries.js';
import { ApiError, requestWith } from '../api/request.js';
import { claimsOf, type Tokens } from '../api/session.js';
import { ChoiceField } from '../forms/fields.js';
import { BackupCodes, makeBackupCodes } from '../two-factor/backup-codes.js';
import { CodeForm } from '../two-factor/code-form.js';
import { Enrolment } from '../two-factor/enrolment.js';
import { type FactorType, isPrimary, namesOf } from '../two-factor/factors.js';
import { Loaded, Problem } from '../ui/states.js';
import { BackToLogin, Card, submitButton } from './card.js';
import { enter, type HalfToken } from './login-steps.js';

const TOO_SLOW = 'The time for the second step has run out. Log in again.';

interface Props {
  half: HalfToken;
  restart: (problem?: string) => void;
}

/** For what a step loads once. A half token is refused as soon as it has served. */
const ONCE = { staleTime: 'static', gcTime: 0 } as const;

export default function SecondStep({ half, restart }: Props): ReactNode {
  const [enrolled, setEnrolled] = useState<Tokens>();
  const expire = useEffectEvent(() => enrolled ?? restart(TOO_SLOW));
  useEffect(() => {
    // By its length, since this machine's clock may be wrong.
    const { iat, exp } = claimsOf(half.token);
    const timer = setTimeout(expire, (exp - iat) * 1000);
    return () => clearTimeout(timer);
  }, [half]);

  const client = new Api((url, init) =>
    requestWith(half.token, url, init).catch((error: unknown) => {
      if (error instanceof ApiError && error.status === 401) restart(error.message);
      throw error;
    }),
  );
  if (enrolled) return <BackupOffer tokens={enrolled} />;
  const footer = <BackToLogin onClick={() => restart()} />;
  return half.scope === 'PRE_VERIFICATION_TOKEN' ? (
    <Card title="Enter your code" footer={footer}>
      <Verification client={client} />
    </Card>
  ) : (
    <Card
      title="Set up a second factor"
      lead="From now on, each login asks for a code."
      footer={footer}
    >
      <ForcedEnrolment client={client} offerBackupCodes={setEnrolled} />
    </Card>
  );
}

function Verification({ client }: { client: Api }): ReactNode {
  const factors = useQuery({
    queryKey: ['factors of a login'],
    queryFn: () => client.get('/api/auth/2fa/providers'),
    ...ONCE,
  });
  return (
    <Loaded from={factors}>
      {(choices) => (
        <CodeForm
          choices={choices}
          send={(providerType) => client.post('/api/auth/2fa/verification/send', { providerType })}
          check={(code) => client.post('/api/auth/2fa/verification/check', code).then(enter)}
          buttons={submitButton('Verify')}
        />
      )}
    </Loaded>
  );
}

function ForcedEnrolment({
  client,
  offerBackupCodes,
}: {
  client: Api;
  offerBackupCodes: (tokens: Tokens) => void;
}): ReactNode {
  const [chosen, choose] = useState<FactorType>();
  const offered = useQuery({
    queryKey: ['factors on offer'],
    queryFn: () => client.get('/api/2fa/providers'),
    ...ONCE,
  });
  // The login is completed first, so that its time cannot run out while the codes are put away.
  const complete = async (): Promise<void> => {
    const tokens = await client.post('/api/auth/2fa/login', {});
    (offered.data?.includes('BACKUP_CODE') ? offerBackupCodes : enter)(tokens);
  };
  return (
    <Loaded from={offered}>
      {(all) => {
        const types = all.filter(isPrimary);
        const type = chosen ?? types[0];
        return (
          <Stack>
            {types.length > 1 && (
              <ChoiceField
                label="Method"
                choices={namesOf(types)}
                of={{ value: type, set: choose }}
              />
            )}
            {type && (
              <Enrolment
                key={type}
                {...{ client, type }}
                onDone={complete}
                buttons={submitButton('Set up')}
              />
            )}
          </Stack>
        );
      }}
    </Loaded>
  );
}

function BackupOffer({ tokens }: { tokens: Tokens }): ReactNode {
  const make = useChange(() =>
    makeBackupCodes(new Api((url, init) => requestWith(tokens.token, url, init))),
  );
  if (make.data)
    return (
      <Card title="Your backup codes">
        <BackupCodes codes={make.data} onDone={() => enter(tokens)} />
      </Card>
    );
  return (
    <Card title="Make backup codes" lead="They let you in if you lose your second factor.">
      <Problem error={make.error} />
      <Stack gap="xs">
        <Button loading={make.isPending} onClick={() => make.mutate()}>
          Make backup codes
        </Button>
        <Button variant="default" onClick={() => enter(tokens)}>
          Not now
        </Button>
      </Stack>
    </Card>
  );
}
