import { Stack, Text } from '@mantine/core';
import { Ban, Check, KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import type { ItemOf } from '../api/operations.js';
import { perform, useApi } from '../api/queries.js';
import { ChoiceField, FormDialog, TextField } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import {
  type Actions,
  AddButton,
  CodeBlock,
  type Column,
  countOf,
  CREATED,
  DataTable,
  DAY_MS,
  deleteAction,
  Dialog,
  Empty,
  Loaded,
  openDialog,
  PagedList,
  Panel,
  Status,
  Time,
} from '../ui/index.js';
import { AccessField, AccessTag, flagsOf } from './access.js';

const LIFETIMES: Record<string, string> = {
  30: 'In 30 days',
  90: 'In 90 days',
  365: 'In a year',
  never: 'Never',
};

const MAX_LISTED_KEYS = 500;

type ApiKey = ItemOf<'/api/apiKeys/{userId}'>;

const COLUMNS: Column<ApiKey>[] = [
  {
    title: 'Description',
    cell: (key) => (
      <>
        <span className="row-lead">{key.description}</span> <AccessTag of={key} />
      </>
    ),
  },
  {
    title: 'State',
    cell: ({ enabled, expirationTime }) =>
      expirationTime && expirationTime < Date.now() ? (
        <Status on={false}>Expired</Status>
      ) : (
        <Status on={enabled === true}>{enabled ? 'Enabled' : 'Disabled'}</Status>
      ),
  },
  {
    title: 'Expires',
    minor: true,
    cell: ({ expirationTime }) => (expirationTime ? <Time ts={expirationTime} /> : 'Never'),
  },
  CREATED,
];

function actionsOn({ id: { id: apiKeyId }, enabled, description }: ApiKey): Actions {
  return [
    {
      label: enabled ? 'Disable' : 'Enable',
      icon: enabled ? Ban : Check,
      run: () =>
        perform(
          api.put('/api/apiKey/{apiKeyId}/enabled/{enabled}', {
            apiKeyId,
            enabled: String(!enabled),
          }),
        ),
    },
    deleteAction(
      description ?? 'this key',
      () => api.delete('/api/apiKey/{apiKeyId}', { apiKeyId }),
      'Whatever uses it is refused from then on.',
    ),
  ];
}

export function ApiKeys(): ReactNode {
  const { id: me, canWrite } = useUser();
  return (
    <PagedList
      label="API keys"
      load={(link) => api.page('/api/apiKeys/{userId}', { ...link, userId: me.id })}
      buttons={
        canWrite && <AddButton onClick={() => openDialog(<KeyDialog />)}>Add API key</AddButton>
      }
      empty={
        <Empty icon={KeyRound} title="No API keys">
          A key lets a script call the REST API as you, without your password.
        </Empty>
      }
      columns={COLUMNS}
      actions={(key) => (canWrite ? actionsOn(key) : [])}
    />
  );
}

/** For an administrator. It has no pages, since the address holds those of the list behind it. */
export function KeysOfUser({ userId }: { userId: string }): ReactNode {
  const keys = useApi('/api/apiKeys/{userId}', {
    userId,
    page: 0,
    pageSize: MAX_LISTED_KEYS,
    sortProperty: 'createdTime',
    sortOrder: 'DESC',
  });
  return (
    <Loaded from={keys}>
      {({ data, totalElements, hasNext }) => (
        <Panel
          flush
          title={totalElements === 0 ? 'No API keys' : countOf(totalElements, 'API key')}
          description={hasNext && `These are the newest ${MAX_LISTED_KEYS}.`}
        >
          {data.length > 0 && (
            <DataTable
              label="API keys"
              rows={data}
              keyOf={({ id }) => id.id}
              columns={COLUMNS}
              actions={actionsOn}
            />
          )}
        </Panel>
      )}
    </Loaded>
  );
}

function KeyDialog(): ReactNode {
  const { id: userId } = useUser();
  const initial = { description: '', days: '90', ...flagsOf('FULL') };
  const save = async ({ days, ...key }: typeof initial): Promise<void> => {
    const expirationTime = days === 'never' ? 0 : Date.now() + Number(days) * DAY_MS;
    const { value } = await api.post(
      '/api/apiKey',
      {},
      { ...key, userId, expirationTime, enabled: true },
    );
    openDialog(
      <Dialog title="Your new API key" size="lg" holdsInput>
        <Stack>
          <Text size="sm">Copy it now. Only its hash is stored, so it cannot be shown again.</Text>
          <CodeBlock titled label="Key">
            {value ?? ''}
          </CodeBlock>
          <CodeBlock
            titled
            label="Try it"
          >{`curl -H 'Authorization: ApiKey ${value ?? ''}' ${location.origin}/api/auth/user`}</CodeBlock>
        </Stack>
      </Dialog>,
    );
  };
  return (
    <FormDialog title="Add API key" verb="Add API key" initial={initial} save={save}>
      {(form) => (
        <>
          <TextField
            label="Description"
            placeholder="What it is for"
            required
            first
            of={form.at('description')}
          />
          <ChoiceField label="Expires" choices={LIFETIMES} of={form.at('days')} />
          <AccessField of={form} />
        </>
      )}
    </FormDialog>
  );
}
