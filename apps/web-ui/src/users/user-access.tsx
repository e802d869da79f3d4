import { Group, Stack, Text } from '@mantine/core';
import { Ban, Check, Link2, LogIn, Mail, ShieldOff, Unlink } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { User } from '../api/entities.js';
import { perform, useApi } from '../api/queries.js';
import { storeTokens } from '../api/session.js';
import { navigate } from '../shell/leave-guard.js';
import { ACCESS, accessOf, ROLES, useUser } from '../shell/user.js';
import { FACTOR_NAMES } from '../two-factor/factors.js';
import {
  ActionButtons,
  Ago,
  CodeBlock,
  confirm,
  Dialog,
  Facts,
  formatTime,
  Loaded,
  openDialog,
  personName,
  useCloseDialog,
} from '../ui/index.js';
import { accountOf, AccountState } from './account-state.js';
import { KeysOfUser } from './api-keys.js';

/** A link with which the user chooses a first password, or a new one. */
export async function showPasswordLink(user: User, isActivated: boolean): Promise<void> {
  const path = isActivated
    ? '/api/user/{userId}/passwordResetLinkInfo'
    : '/api/user/{userId}/activationLinkInfo';
  const { value, ttlMs } = await api.get(path, { userId: user.id.id });
  openDialog(
    <LinkDialog
      email={user.email}
      link={value}
      until={Date.now() + ttlMs}
      isActivated={isActivated}
    />,
  );
}

function LinkDialog({
  email,
  link,
  until,
  isActivated,
}: {
  email: string;
  link: string;
  until: number;
  isActivated: boolean;
}): ReactNode {
  const close = useCloseDialog();
  const title = isActivated ? 'Password reset link' : 'Activation link';
  const mail = (): Promise<void> =>
    perform(api.post('/api/user/sendActivationMail', { email }).then(close), `Mailed to ${email}`);
  return (
    <Dialog title={title} size="lg" holdsInput>
      <Stack>
        <Text size="sm" className="wrap">
          Pass this on to {email}. It works once, until {formatTime(until)}.
        </Text>
        <CodeBlock label={title}>{link}</CodeBlock>
        <Group justify="flex-end" gap="xs">
          <ActionButtons
            actions={[
              !isActivated && { label: 'Mail a link instead', icon: Mail, run: mail },
              { label: 'Done', icon: Check, run: close },
            ]}
          />
        </Group>
      </Stack>
    </Dialog>
  );
}

function logInAs({ id, email }: User): void {
  confirm({
    title: `Log in as ${email}?`,
    message:
      'You see the console as they do, and your changes are audited under both names. To be yourself again, log out and in.',
    verb: 'Log in',
    async run() {
      storeTokens(await api.get('/api/user/{userId}/token', { userId: id.id }));
      navigate('/');
    },
  });
}

function resetFactors({ id, email }: User): void {
  confirm({
    title: `Reset the second factors of ${email}?`,
    message:
      'Their sessions end, and their first factor alone lets them in until they set up another. Be sure that it is they who ask.',
    verb: 'Reset',
    danger: true,
    run: () => api.delete('/api/user/{userId}/2fa', { userId: id.id }),
  });
}

function resetSignOn({ id, email }: User): void {
  confirm({
    title: `Reset the single sign-on of ${email}?`,
    message:
      'Their sessions end, and whoever next signs in with this address becomes this user. Be sure that the address is theirs.',
    verb: 'Reset',
    danger: true,
    run: () => api.delete('/api/user/{userId}/signOn', { userId: id.id }),
  });
}

export function AccessDialog({ userId }: { userId: string }): ReactNode {
  const me = useUser();
  const found = useApi('/api/user/{userId}', { userId });
  const factors = useApi('/api/user/{userId}/2fa', { userId }).data;
  const signOn = useApi('/api/user/{userId}/signOn', { userId }).data;
  const enable = (isOn: boolean): Promise<void> =>
    perform(
      api.post('/api/user/{userId}/userCredentialsEnabled', {
        userId,
        userCredentialsEnabled: String(isOn),
      }),
    );
  return (
    <Dialog title={found.data ? personName(found.data) : 'User'} size="lg">
      <Loaded from={found}>
        {(user) => {
          const { isActivated, isEnabled } = accountOf(user);
          return (
            <Stack>
              <Facts
                of={{
                  Email: user.email,
                  Role: ROLES[user.authority],
                  Access: ACCESS[accessOf(user)],
                  Account: <AccountState user={user} />,
                  'Second factors':
                    factors && (factors.map((type) => FACTOR_NAMES[type]).join(', ') || 'None'),
                  'Last login': <Ago ts={Number(user.additionalInfo?.lastLoginTs)} />,
                }}
              />
              {me.canManage && userId !== me.id.id && (
                <Group gap="xs">
                  <ActionButtons
                    actions={[
                      {
                        label: isActivated ? 'Password reset link' : 'Activation link',
                        icon: Link2,
                        run: () => perform(showPasswordLink(user, isActivated)),
                      },
                      isEnabled && {
                        label: 'Log in as this user',
                        icon: LogIn,
                        run: () => logInAs(user),
                      },
                      Boolean(factors?.length) && {
                        label: 'Reset second factors',
                        icon: ShieldOff,
                        run: () => resetFactors(user),
                      },
                      signOn !== undefined &&
                        (signOn.isLinked || signOn.hasUnconfirmedAddress) && {
                          label: 'Reset single sign-on',
                          icon: Unlink,
                          run: () => resetSignOn(user),
                        },
                      isEnabled && {
                        label: 'Disable',
                        icon: Ban,
                        danger: true,
                        run: () => enable(false),
                      },
                      isActivated &&
                        !isEnabled && { label: 'Enable', icon: Check, run: () => enable(true) },
                    ]}
                  />
                </Group>
              )}
              {me.canManage && userId !== me.id.id && <KeysOfUser userId={userId} />}
            </Stack>
          );
        }}
      </Loaded>
    </Dialog>
  );
}
