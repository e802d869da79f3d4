import { Button, Group, Stack, Text } from '@mantine/core';
import { type ReactNode, useEffect } from 'react';
import { Api, api } from '../api/client.js';
import { useApi } from '../api/queries.js';
import { ApiError, request } from '../api/request.js';
import { Dialog, Loaded, openDialog, useCloseDialog } from '../ui/index.js';
import { CodeForm } from './code-form.js';
import { ownFactorsIn } from './factors.js';

/** Where the server wants a code of a present factor first, it asks for one and calls again. */
export const confirmingApi = new Api(async (url, init) => {
  try {
    return await request(url, init);
  } catch (error) {
    if (!(error instanceof ApiError && 'needsCode' in error.body)) throw error;
    const isConfirmed = await new Promise<boolean>((settle) =>
      openDialog(<Confirmation settle={settle} />),
    );
    if (!isConfirmed) throw error;
    return request(url, init);
  }
});

export function dialogButtons(verb: string, close: () => void): (isPending: boolean) => ReactNode {
  return (isPending) => (
    <Group justify="flex-end" gap="xs" mt={4}>
      <Button variant="default" onClick={close}>
        Cancel
      </Button>
      <Button type="submit" loading={isPending}>
        {verb}
      </Button>
    </Group>
  );
}

function Confirmation({ settle }: { settle: (isConfirmed: boolean) => void }): ReactNode {
  const close = useCloseDialog();
  useEffect(() => () => settle(false), [settle]);
  return (
    <Dialog title="Confirm that it is you" holdsInput>
      <Stack>
        <Text size="sm">A change to your second factors needs a code of one that you have.</Text>
        <Loaded from={useApi('/api/2fa/account/settings')}>
          {(settings) => (
            <CodeForm
              choices={ownFactorsIn(settings).map((factor) => ({
                type: factor.providerType,
                default: factor.useByDefault,
                contact: factor.email ?? factor.phoneNumber ?? null,
              }))}
              send={(providerType) =>
                api.post('/api/2fa/account/confirmation/send', { providerType })
              }
              check={async (code) => {
                await api.post('/api/2fa/account/confirmation/check', code);
                settle(true);
                close();
              }}
              buttons={dialogButtons('Confirm', close)}
            />
          )}
        </Loaded>
      </Stack>
    </Dialog>
  );
}
