import type { EntityKind } from '../common/entity-kind.js';
import type { MaybeDefault } from '../common/defaults.js';
import { type Document, entityTable } from '../common/table.js';
import type { QueueSettings } from '../queues/queue-settings.js';

export interface TenantProfile extends MaybeDefault {
  readonly name: string;
  readonly description: string | null;
  readonly isolatedTbRuleEngine: boolean;
  readonly profileData: {
    readonly configuration: Document;
    readonly queueConfiguration: readonly QueueSettings[] | null;
  };
}

export const tenantProfileKind = {
  type: 'TENANT_PROFILE',
  label: 'Tenant profile',
  table: entityTable<TenantProfile>('tenant_profile', {
    name: 'text',
    description: 'text',
    isDefault: 'boolean',
    isolatedTbRuleEngine: 'boolean',
    profileData: 'json',
  }),
  references: {},
  customer: 'none',
  deletion: 'manual',
  access: {
    permits: (scope) => scope.kind === 'sysadmin',
    listable: (scope) => (scope.kind === 'sysadmin' ? [{}] : []),
  },
  nameProperty: 'name',
  queryFields: [],
  searched: ['name'],
  conflicts: () => ({
    tenant_profile_name: 'Tenant profile with such name already exists!',
    tenant_profile_default: 'Another default tenant profile is present!',
  }),
  inUse: { tenant_has_profile: 'The tenant profile referenced by the tenants cannot be deleted!' },
  tenantOf: () => null,
  json: ({ isDefault, version, ...typed }) => ({ ...typed, default: isDefault }),
} satisfies EntityKind<TenantProfile>;

/** The queues of which each tenant on the profile has its own copy. */
export function ownQueuesOf(
  profile: Pick<TenantProfile, 'isolatedTbRuleEngine' | 'profileData'>,
): readonly QueueSettings[] {
  return profile.isolatedTbRuleEngine ? (profile.profileData.queueConfiguration ?? []) : [];
}
