import type { Uuid } from '@thornbill/model';
import { ownedByTenant } from '../common/access.js';
import type { EntityKind } from '../common/entity-kind.js';
import { type Document, entityTable, type TenantEntity } from '../common/table.js';
import { credentialsCacheKeys } from './device-credentials.js';

export interface Device extends TenantEntity {
  readonly name: string;
  /** The name of its profile. */
  readonly type: string;
  readonly label: string | null;
  readonly deviceProfileId: Uuid;
  readonly deviceData: Document;
  readonly additionalInfo: Document | null;
}

export const deviceKind: EntityKind<Device> = {
  type: 'DEVICE',
  label: 'Device',
  table: entityTable<Device>('device', {
    tenantId: 'uuid',
    name: 'text',
    type: 'text',
    label: 'text',
    deviceProfileId: 'uuid',
    deviceData: 'json',
    additionalInfo: 'json',
  }),
  access: ownedByTenant(),
  nameProperty: 'name',
  searched: ['name', 'label'],
  shortTexts: ['label'],
  sortAliases: { deviceProfileName: 'type' },
  conflicts: () => ({
    device_name: 'Device with such name already exists!',
    device_has_profile: 'The device profile has just been renamed or deleted',
  }),
  tenantOf: ({ tenantId }) => tenantId,
  cacheKeys: (sql, { id }) => credentialsCacheKeys(sql, [id]),
};
