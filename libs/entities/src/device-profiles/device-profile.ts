import { profileById } from '@thornbill/messages';
import type { Uuid } from '@thornbill/model';
import { ownedByTenant } from '../common/access.js';
import type { EntityKind } from '../common/entity-kind.js';
import type { MaybeDefault } from '../common/service-with-default.js';
import { type Document, entityTable, type TenantEntity } from '../common/table.js';

export const TRANSPORT_TYPES = ['DEFAULT', 'MQTT', 'COAP', 'LWM2M', 'SNMP'] as const;

export const PROVISION_TYPES = [
  'DISABLED',
  'ALLOW_CREATE_NEW_DEVICES',
  'CHECK_PRE_PROVISIONED_DEVICES',
  'X509_CERTIFICATE_CHAIN',
] as const;

export interface DeviceProfile extends TenantEntity, MaybeDefault {
  readonly name: string;
  readonly description: string | null;
  readonly image: string | null;
  readonly transportType: (typeof TRANSPORT_TYPES)[number];
  readonly provisionType: (typeof PROVISION_TYPES)[number];
  readonly provisionDeviceKey: string | null;
  readonly profileData: Document & { readonly transportConfiguration: Document };
  readonly defaultRuleChainId: Uuid | null;
  readonly defaultQueueName: string | null;
}

export const deviceProfileKind: EntityKind<DeviceProfile> = {
  type: 'DEVICE_PROFILE',
  label: 'Device profile',
  table: entityTable<DeviceProfile>('device_profile', {
    tenantId: 'uuid',
    name: 'text',
    description: 'text',
    image: 'text',
    isDefault: 'boolean',
    transportType: 'text',
    provisionType: 'text',
    provisionDeviceKey: 'text',
    profileData: 'json',
    defaultRuleChainId: 'uuid',
    defaultQueueName: 'text',
  }),
  access: ownedByTenant(),
  nameProperty: 'name',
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
  cacheKeys: (_, { id }) => [profileById.cacheKey(id)],
};
