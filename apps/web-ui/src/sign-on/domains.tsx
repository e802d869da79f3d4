import { MultiSelect } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQueries, useQuery } from '@tanstack/react-query';
import { Globe } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import { idOrNull } from '../api/entities.js';
import type { Body, ItemOf } from '../api/operations.js';
import { nameQuery } from '../entities/names.js';
import { type Binding, FormDialog, SwitchField, TextField } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import {
  AddButton,
  CREATED,
  deleteAction,
  editAction,
  Empty,
  openDialog,
  PagedList,
  Status,
} from '../ui/index.js';

type Listed = ItemOf<'/api/domain/infos'>;
type ProviderInfo = Listed['oauth2ClientInfos'][number];
type Draft = Body<'post', '/api/domain'> & { oauth2ClientInfos: ProviderInfo[] };

export function Domains(): ReactNode {
  const { canManage } = useUser();
  const blank = { name: location.host, oauth2Enabled: true, oauth2ClientInfos: [] };
  return (
    <PagedList
      label="Domains"
      load={(link) => api.page('/api/domain/infos', link)}
      onOpen={canManage ? (domain) => openDialog(<DomainDialog domain={domain} />) : undefined}
      buttons={
        canManage && (
          <AddButton onClick={() => openDialog(<DomainDialog domain={blank} />)}>
            Add domain
          </AddButton>
        )
      }
      empty={
        <Empty icon={Globe} title="No domains yet">
          A domain is a host at which the console is opened. It says which providers the login page
          shows there.
        </Empty>
      }
      columns={[
        { title: 'Host', sort: 'name', cell: ({ name }) => name },
        {
          title: 'Providers',
          cell: ({ oauth2ClientInfos }) => oauth2ClientInfos.map(({ title }) => title).join(', '),
        },
        {
          title: 'Sign-on',
          cell: ({ oauth2Enabled }) => (
            <Status on={oauth2Enabled === true}>{oauth2Enabled ? 'On' : 'Off'}</Status>
          ),
        },
        CREATED,
      ]}
      actions={(domain) => [
        canManage && editAction(<DomainDialog domain={domain} />),
        canManage &&
          deleteAction(
            domain.name,
            () => api.delete('/api/domain/{domainId}', { domainId: domain.id.id }),
            'Its providers stay, and their sign-in links work.',
          ),
      ]}
    />
  );
}

function DomainDialog({ domain }: { domain: Draft }): ReactNode {
  const save = async ({ oauth2ClientInfos, ...draft }: Draft): Promise<void> => {
    const ids = oauth2ClientInfos.map(({ id }) => id.id);
    const { id } = await api.post('/api/domain', { oauth2ClientIds: ids.join() }, draft);
    // A query without ids leaves the providers as they are.
    if (ids.length === 0)
      await api.put('/api/domain/{domainId}/oauth2Clients', { domainId: id.id }, []);
  };
  return (
    <FormDialog
      title={domain.id ? 'Edit domain' : 'Add domain'}
      verb={domain.id ? 'Save' : 'Add domain'}
      initial={domain}
      save={save}
    >
      {(form) => (
        <>
          <TextField
            label="Host"
            description="As in the browser’s address, with the port if it has one."
            required
            first
            of={form.at('name')}
          />
          <ProvidersField of={form.at('oauth2ClientInfos')} />
          <SwitchField
            label="Single sign-on"
            description="A provider of the system’s stops working when all of its domains are off."
            of={form.at('oauth2Enabled')}
          />
        </>
      )}
    </FormDialog>
  );
}

/** Searches the system's providers and the tenants', which are told apart by their tenant's name. */
function ProvidersField({ of }: { of: Binding<ProviderInfo[]> }): ReactNode {
  const [typed, setTyped] = useState('');
  const [textSearch] = useDebouncedValue(typed.trim(), 200);
  const found = useQuery({
    queryKey: ['all providers', textSearch],
    queryFn: () =>
      api.page('/api/oauth2/client/infos', {
        page: 0,
        pageSize: 30,
        sortProperty: 'title',
        textSearch,
        includeTenants: 'true',
      }),
    placeholderData: keepPreviousData,
  });
  const known = new Map(
    [...of.value, ...(found.data?.data ?? [])].map((each) => [each.id.id, each]),
  );
  const tenantIds = [
    ...new Set([...known.values()].flatMap(({ tenantId }) => idOrNull(tenantId) ?? [])),
  ];
  const tenants = useQueries({ queries: tenantIds.map((id) => nameQuery('TENANT', id)) });
  const ownerOf = ({ tenantId }: ProviderInfo): string =>
    idOrNull(tenantId) === null
      ? 'System'
      : `Tenant ${tenants[tenantIds.indexOf(tenantId.id)]?.data ?? '…'}`;
  return (
    <MultiSelect
      label="Providers"
      searchable
      data={[...known].map(([value, each]) => ({
        value,
        label: `${each.title} · ${ownerOf(each)}`,
      }))}
      value={of.value.map(({ id }) => id.id)}
      onChange={(ids) => of.set(ids.flatMap((id) => known.get(id) ?? []))}
      searchValue={typed}
      onSearchChange={setTyped}
      nothingFoundMessage={
        found.error?.message ?? (found.isFetching ? 'Searching…' : 'Nothing found')
      }
    />
  );
}
