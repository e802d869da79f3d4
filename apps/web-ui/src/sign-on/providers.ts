import { api } from '../api/client.js';
import type { Body } from '../api/operations.js';
import { type Action, deleteAction } from '../ui/index.js';

/** Our registration with an identity provider, which the API calls a client. */
export type Provider = Body<'post', '/api/oauth2/client'>;

export const REQUIRED_FOR = {
  NOBODY: 'Nobody',
  TENANT_ADMINS: 'Tenant administrators',
  ALL_USERS: 'All users',
};

export const pageOfProvider = (id: string): string => `/sign-on/providers/${id}`;

export function deleteProvider(
  { id, title }: { id: { id: string }; title: string },
  then?: () => void,
): Action {
  return deleteAction(
    title,
    () => api.delete('/api/oauth2/client/{oauth2ClientId}', { oauth2ClientId: id.id }).then(then),
    'Its users keep their accounts, but need a password or another provider to log in.',
  );
}

/** Adds one of the system's providers to the domain of the present host, which it makes if need be. */
export async function showOnThisHost(id: string): Promise<void> {
  const name = location.host;
  const { data } = await api.page('/api/domain/infos', {
    page: 0,
    pageSize: 1000,
    textSearch: name,
  });
  const domain = data.find((each) => each.name === name);
  if (domain === undefined) {
    await api.post('/api/domain', { oauth2ClientIds: id }, { name, oauth2Enabled: true });
    return;
  }
  if (!domain.oauth2Enabled)
    throw new Error(`Single sign-on is off for ${name}. Turn it on under Domains.`);
  const ids = domain.oauth2ClientInfos.map((client) => client.id.id);
  await api.put('/api/domain/{domainId}/oauth2Clients', { domainId: domain.id.id }, [...ids, id]);
}
