import { profileById } from '@thornbill/messages';
import { ownedByTenant, readableInTenant } from '../common/access.js';
import type { EntityKind } from '../common/entity-kind.js';
import { type Document, entityTable } from '../common/table.js';
import { type AssignedPackages, PACKAGE_COLUMNS, PACKAGE_REFERENCES } from '../ota/ota-package.js';
import { type Profile, PROFILE_COLUMNS, PROFILE_REFERENCES } from '../profiles/profile.js';
import { profileRouteCacheKey, profileRulesCacheKey } from '../rule-messages/cache-keys.js';

export const TRANSPORT_TYPES = ['DEFAULT', 'MQTT', 'COAP', 'LWM2M', 'SNMP'] as const;

export const PROVISION_TYPES = [
  'DISABLED',
  'ALLOW_CREATE_NEW_DEVICES',
  'CHECK_PRE_PROVISIONED_DEVICES',
  'X509_CERTIFICATE_CHAIN',
] as const;

export interface DeviceProfile extends Profile, AssignedPackages {
  readonly transportType: (typeof TRANSPORT_TYPES)[number];
  readonly provisionType: (typeof PROVISION_TYPES)[number];
  readonly provisionDeviceKey: string | null;
  readonly profileData: Document & { readonly transportConfiguration: Document };
}

export const profileNameCacheKey = (id: string): string => `profileName:${id}`;

export const deviceProfileKind = {
  type: 'DEVICE_PROFILE',
  label: 'Device profile',
  table: entityTable<DeviceProfile>('device_profile', {
    ...PROFILE_COLUMNS,
    ...PACKAGE_COLUMNS,
    transportType: 'text',
    provisionType: 'text',
    provisionDeviceKey: 'text',
    profileData: 'json',
  }),
  references: { ...PROFILE_REFERENCES, ...PACKAGE_REFERENCES },
  customer: 'none',
  deletion: 'cascade',
  access: ownedByTenant(),
  infoAccess: readableInTenant(),
  nameProperty: 'name',
  queryFields: [],
  searched: ['name'],
  shortTexts: ['provisionDeviceKey'],
  // There is one type of profile, so any order is in order of type.
  sortAliases: { type: 'id' },
  conflicts: () => ({
    device_profile_name: 'Device profile with such name already exists!',
    device_profile_default: 'Another default device profile is present in scope of current tenant!',
    device_profile_provision_key: 'Device profile with such provision device key already exists!',
  }),
  inUse: { device_has_profile: 'The device profile referenced by the devices cannot be deleted!' },
  tenantOf: ({ tenantId }) => tenantId,
  cacheKeys: (_, ids) =>
    ids.flatMap((id) => [
      profileById.cacheKey(id),
      profileNameCacheKey(id),
      profileRouteCacheKey(id),
      profileRulesCacheKey(id),
    ]),
  json: ({ isDefault, ...typed }) => ({
    ...typed,
    default: isDefault,
    type: 'DEFAULT' as const,
    defaultEdgeRuleChainId: null,
    externalId: null,
  }),
  redacted: (profile) => ({
    image: null,
    provisionDeviceKey: null,
    profileData: withoutSecret(profile),
  }),
} satisfies EntityKind<DeviceProfile>;

/** The profile's data, less the secret that lets whoever knows it provision devices. */
export function withoutSecret({ profileData }: DeviceProfile): DeviceProfile['profileData'] {
  const provision = profileData.provisionConfiguration as Document | null | undefined;
  return {
    ...profileData,
    provisionConfiguration: provision && { ...provision, provisionDeviceSecret: null },
  };
}
