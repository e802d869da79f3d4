import type { Uuid } from '@thornbill/model';
import { IsNull } from 'typeorm';
import type { AccessRule } from '../common/access.js';
import type { EntityKind } from '../common/entity-kind.js';
import { type Document, type Entity, entityTable } from '../common/table.js';
import type { ClientConfiguration } from './client-configuration.js';

/** `TENANT_ADMINS` leaves customers' users their passwords. A system administrator always keeps one. */
export const REQUIRED_FOR = ['NOBODY', 'TENANT_ADMINS', 'ALL_USERS'] as const;
export const CALLBACK_PATH = '/login/oauth2/code/';
export const CLIENT_SECRETS = 'oauth2 clients';

/** Our registration with an identity provider. */
export interface OAuth2Client extends Entity {
  /** Null for the system's, which may sign in any tenant's users. */
  readonly tenantId: Uuid | null;
  readonly title: string;
  /** Who may sign in only this way. */
  readonly requiredFor: (typeof REQUIRED_FOR)[number];
  /**
   * Set for a tenant's provider that does not name itself in its answers. At a shared address, such
   * a provider could have another's code sent to it: the mix-up of RFC 9700.
   */
  readonly hasOwnCallback: boolean;
  readonly configuration: ClientConfiguration;
  /** The client's secret, encrypted. */
  readonly secrets: Buffer | null;
  readonly additionalInfo: Document | null;
}

const access: AccessRule<OAuth2Client> = {
  permits: (scope, _, { tenantId }) =>
    scope.kind !== 'customer' && tenantId === (scope.kind === 'tenant' ? scope.tenantId : null),
  listable: (scope) =>
    scope.kind === 'customer'
      ? []
      : [{ tenantId: scope.kind === 'tenant' ? scope.tenantId : IsNull() }],
};

export const oauth2ClientKind = {
  type: 'OAUTH2_CLIENT',
  label: 'OAuth 2.0 client',
  table: entityTable<OAuth2Client>('oauth2_client', {
    tenantId: 'uuid',
    title: 'text',
    requiredFor: 'text',
    hasOwnCallback: 'boolean',
    configuration: 'json',
    secrets: 'bytea',
    additionalInfo: 'json',
  }),
  references: { tenantId: 'TENANT' },
  customer: 'none',
  deletion: 'cascade',
  access,
  // The system's administrator may show a tenant's provider on that tenant's domain.
  infoAccess: {
    permits: (scope, operation, row) =>
      scope.kind === 'sysadmin' ? operation === 'read' : access.permits(scope, operation, row),
    listable: (scope) => (scope.kind === 'sysadmin' ? [{}] : access.listable(scope)),
  },
  isPrivate: true,
  nameProperty: 'title',
  queryFields: [],
  searched: ['title'],
  sortAliases: { name: 'title' },
  tenantOf: ({ tenantId }) => tenantId,
  json: ({ configuration, secrets, hasOwnCallback, ...typed }, row) => ({
    ...typed,
    ...configuration,
    name: typed.title,
    clientSecret: null,
    redirectPath: callbackPathOf(row),
  }),
} satisfies EntityKind<OAuth2Client>;

export function callbackPathOf({ id, hasOwnCallback }: OAuth2Client): string {
  return hasOwnCallback ? CALLBACK_PATH + id : CALLBACK_PATH;
}
