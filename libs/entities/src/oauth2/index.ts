import { Feature } from '../common/feature.js';
import { resealColumn } from '../installation/reseal-column.js';
import { SignOnLinks } from './sign-on-links.js';
import { domainKind } from './domain.js';
import { DomainService } from './domain.service.js';
import { ExternalAccounts } from './external-accounts.js';
import { createOAuth2 } from './migrations/create-oauth2.js';
import { CLIENT_SECRETS, oauth2ClientKind } from './oauth2-client.js';
import { OAuth2ClientService } from './oauth2-client.service.js';

export * from './sign-on-links.js';
export { SignOnError } from './claims.js';
export * from './client-configuration.js';
export * from './domain.js';
export * from './domain.service.js';
export * from './external-accounts.js';
export {
  CALLBACK_PATH,
  callbackPathOf,
  type OAuth2Client,
  oauth2ClientKind,
  REQUIRED_FOR,
} from './oauth2-client.js';
export * from './oauth2-client.service.js';

export const resealOAuth2Clients = resealColumn({
  table: 'oauth2_client',
  purpose: CLIENT_SECRETS,
  nameSql: `format('%s: the secret of the sign-on client %s',
    coalesce((SELECT 'The tenant ' || title FROM tenant WHERE id = tenant_id), 'The system'), title)`,
});

export const oauth2Feature = new Feature({
  kinds: [oauth2ClientKind, domainKind],
  tables: [
    { table: 'external_account', deletion: 'cascade' },
    { table: 'unconfirmed_address', deletion: 'cascade' },
  ],
  migrations: [createOAuth2],
  services: [SignOnLinks, DomainService, ExternalAccounts, OAuth2ClientService],
});
