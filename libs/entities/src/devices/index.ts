import { Feature } from '../common/feature.js';
import { CachedDevices } from './cached-devices.js';
import { credentialsTable } from './device-credentials.js';
import { DeviceTransfer } from './device-transfer.js';
import { deviceKind } from './device.js';
import { DeviceService } from './device.service.js';
import { createDevicePartitions } from './migrations/create-device-partitions.js';
import { createListening } from './migrations/create-listening.js';

export * from './cached-devices.js';
export * from './dead-letter-limits.js';
export {
  basicCredentialsOf,
  CREDENTIALS_TAKEN,
  CREDENTIALS_TYPES,
  credentialsCacheKeys,
  type CredentialsDraft,
  type DeviceCredentials,
  normalizeCredentials,
} from './device-credentials.js';
export * from './device-transfer.js';
export * from './device.js';
export * from './device.service.js';

export const devicesFeature = new Feature({
  kinds: [deviceKind],
  tables: [
    { table: credentialsTable, deletion: 'cascade', onTransfer: 'keep' },
    { table: 'device_partition', deletion: 'cascade', onTransfer: 'keep' },
    { table: 'platform_listening', deletion: 'manual' },
  ],
  migrations: [createListening, createDevicePartitions],
  services: [CachedDevices, DeviceService, DeviceTransfer],
});
