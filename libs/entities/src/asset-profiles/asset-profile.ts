import { ownedByTenant, readableInTenant } from '../common/access.js';
import type { EntityKind } from '../common/entity-kind.js';
import { entityTable } from '../common/table.js';
import { type Profile, PROFILE_COLUMNS, PROFILE_REFERENCES } from '../profiles/profile.js';
import { profileRouteCacheKey } from '../rule-messages/cache-keys.js';

export type AssetProfile = Profile;

export const assetProfileKind = {
  type: 'ASSET_PROFILE',
  label: 'Asset profile',
  table: entityTable<AssetProfile>('asset_profile', PROFILE_COLUMNS),
  references: PROFILE_REFERENCES,
  customer: 'none',
  deletion: 'cascade',
  access: ownedByTenant(),
  infoAccess: readableInTenant(),
  nameProperty: 'name',
  queryFields: [],
  searched: ['name'],
  conflicts: () => ({
    asset_profile_name: 'Asset profile with such name already exists!',
    asset_profile_default: 'Another default asset profile is present in scope of current tenant!',
  }),
  inUse: { asset_has_profile: 'The asset profile referenced by the assets cannot be deleted!' },
  tenantOf: ({ tenantId }) => tenantId,
  cacheKeys: (_, ids) => ids.map(profileRouteCacheKey),
  json: ({ isDefault, ...typed }) => ({
    ...typed,
    default: isDefault,
    defaultEdgeRuleChainId: null,
    externalId: null,
  }),
  redacted: () => ({ image: null }),
} satisfies EntityKind<AssetProfile>;
