import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import { Persistence } from '../common/entity-service.js';
import { type Scope, tenantIdOf } from '../common/scope.js';
import { deviceKind } from '../devices/device.js';
import type { Profile } from '../profiles/profile.js';
import { type ProfileDraft, ProfileService } from '../profiles/profile-service.js';
import { type DeviceProfile, deviceProfileKind } from './device-profile.js';

export type DeviceProfileDraft = ProfileDraft<DeviceProfile>;

const SAMPLED_DEVICES = 100;

const KEYS = {
  timeseries: `SELECT name FROM ts_key WHERE tenant_id = $1 AND id IN (
    SELECT jsonb_object_keys(data)::int FROM ts_latest JOIN devices ON devices.id = entity_id)`,
  attributes: `SELECT DISTINCT key AS name FROM attribute JOIN devices ON id = entity_id
    WHERE value IS NOT NULL`,
};

@Injectable()
export class DeviceProfileService extends ProfileService<DeviceProfile> {
  protected readonly defaultIsKept = 'Deletion of Default Device Profile is prohibited!';
  protected readonly memberTable = 'device';

  constructor(persistence: Persistence) {
    super(deviceProfileKind, persistence);
  }

  /** The names of the time series or attributes of a profile's devices, or of all the tenant's. */
  async keysOfDevices(
    scope: Scope,
    id: Uuid | undefined,
    of: keyof typeof KEYS,
  ): Promise<string[]> {
    if (id) await this.get(scope, id);
    const rows = await this.database.query<{ name: string }>(
      `WITH devices AS (
         SELECT id FROM device WHERE tenant_id = $1 AND ($2::uuid IS NULL OR device_profile_id = $2)
         LIMIT ${SAMPLED_DEVICES}
       ) ${KEYS[of]} ORDER BY 1`,
      [tenantIdOf(scope), id],
    );
    return rows.map(({ name }) => name);
  }

  protected override async check(
    transaction: Transaction,
    _scope: Scope,
    { transportType }: DeviceProfileDraft,
    old: DeviceProfile | undefined,
  ): Promise<void> {
    if (old && old.transportType !== transportType && (await hasDevices(transaction, old))) {
      throw new BadInputError(
        "Can't change device profile transport type because devices referenced it!",
      );
    }
  }

  protected plainFields(): Omit<DeviceProfile, keyof Profile> {
    return {
      transportType: 'DEFAULT',
      provisionType: 'DISABLED',
      provisionDeviceKey: null,
      profileData: {
        configuration: { type: 'DEFAULT' },
        transportConfiguration: { type: 'DEFAULT' },
        provisionConfiguration: { type: 'DISABLED', provisionDeviceSecret: null },
        alarms: null,
      },
    };
  }
}

function hasDevices({ manager }: Transaction, { id }: DeviceProfile): Promise<boolean> {
  return manager.existsBy(deviceKind.table, { deviceProfileId: id });
}
