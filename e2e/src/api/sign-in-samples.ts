import { sysadmin } from '../harness/index.js';

/** Gives the tenant a sign-on client, and gives the parameters and bodies of that, of domains and of second factors. */
export async function signInSamples(tenant) {
  const draft = {
    clientId: 'id',
    clientSecret: 'the secret of a client',
    authorizationUri: 'https://login.invalid/auth',
    accessTokenUri: 'https://login.invalid/token',
    userInfoUri: 'https://login.invalid/user',
  };
  const client = await tenant.post('/api/oauth2/client', draft);
  const domain = await sysadmin.post('/api/domain', { name: `${crypto.randomUUID()}.invalid` });
  const factor = { providerType: 'BACKUP_CODE', codes: ['12345678'] };
  return {
    ids: { oauth2ClientId: client.id.id, domainId: domain.id.id },
    idLists: { clientIds: client.id.id },
    others: { sessionId: crypto.randomUUID(), providerType: 'TOTP', verificationCode: '1' },
    bodies: {
      '/api/oauth2/client': [client],
      '/api/domain': [domain],
      '/api/domain/{domainId}/oauth2Clients': [[client.id.id]],
      '/api/2fa/account/config': [factor],
      '/api/2fa/account/config/submit': [factor],
      '/api/2fa/settings': [{}],
      '/api/admin/securitySettings': [{}],
      '/api/admin/jwtSettings': [{}],
    },
  };
}
