import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { BadInputError, trimPasted, type Uuid } from '@thornbill/model';
import { attributeKeysOf, seriesKeysOf } from '@thornbill/telemetry';
import type { AuditAction } from '../common/changes.js';
import { EntityService, Persistence } from '../common/entity-service.js';
import { type Scope, tenantIdOf, tenantScope } from '../common/scope.js';
import type { Document } from '../common/table.js';
import { deviceKind } from '../devices/device.js';
import { EntityDirectory } from '../entity-directory.js';
import { checkPackages } from '../ota/ota-package.js';
import {
  blankProfile,
  IMPLIED,
  type ProfileDraft,
  profileFields,
  profilesInUse,
  saveWithImage,
} from '../profiles/profile-saving.js';
import type { Profile } from '../profiles/profile.js';
import { provisionKeyOf } from '../provisioning/certificate-chains.js';
import { QueueRoutes } from '../queues/tenant-queues.js';
import { ResourceTransfer } from '../resources/resource-transfer.js';
import { TenantService } from '../tenants/tenant.service.js';
import { type DeviceProfile, deviceProfileKind } from './device-profile.js';
import { checkRules } from './profile-rules.js';
import {
  checkTransportConfiguration,
  type SampleUpload,
  sampleUploadOf,
} from './transport-profile.js';

export type DeviceProfileDraft = ProfileDraft<DeviceProfile>;

const SAMPLED_DEVICES = 100;

const KEYS = {
  timeseries: seriesKeysOf('TABLE devices', '$1'),
  attributes: attributeKeysOf('TABLE devices'),
};

const BLANK_FIELDS: Omit<DeviceProfile, keyof Profile> = {
  transportType: 'DEFAULT',
  provisionType: 'DISABLED',
  provisionDeviceKey: null,
  firmwareId: null,
  softwareId: null,
  profileData: {
    configuration: { type: 'DEFAULT' },
    transportConfiguration: { type: 'DEFAULT' },
    provisionConfiguration: { type: 'DISABLED', provisionDeviceSecret: null },
    alarms: null,
  },
};

@Injectable()
export class DeviceProfileService extends EntityService<DeviceProfile> {
  constructor(
    persistence: Persistence,
    tenants: TenantService,
    private readonly directory: EntityDirectory,
    private readonly routes: QueueRoutes,
    private readonly transfer: ResourceTransfer,
  ) {
    super(deviceProfileKind, persistence);
    tenants.onCreate((transaction, scope) => this.createBlank(transaction, scope, 'default', true));
  }

  /** For whoever may know of the profile. It gives no secret away. */
  async sampleUpload(scope: Scope, id: Uuid): Promise<SampleUpload> {
    const { tenantId } = await this.infos.get(scope, id);
    return sampleUploadOf(await this.get(tenantScope(tenantId), id));
  }

  async save(scope: Scope, given: DeviceProfileDraft): Promise<DeviceProfile> {
    const draft = await withProvisionKey(given);
    return saveWithImage(this, this.transfer, scope, draft, (transaction, image) =>
      this.saveIn(transaction, scope, { ...draft, image }),
    );
  }

  createBlank(
    transaction: Transaction,
    scope: Scope,
    name: string,
    isDefault: boolean,
  ): Promise<DeviceProfile> {
    return this.saveIn(
      transaction,
      scope,
      {
        ...blankProfile(this.kind, name, isDefault),
        ...BLANK_FIELDS,
      },
      IMPLIED,
    );
  }

  listInUse(scope: Scope): Promise<DeviceProfile[]> {
    return profilesInUse(this, scope, 'device');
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

  protected override beforeDelete(
    _transaction: Transaction,
    _scope: Scope,
    { isDefault }: DeviceProfile,
  ): void {
    if (isDefault) throw new BadInputError('Deletion of Default Device Profile is prohibited!');
  }

  private saveIn(
    transaction: Transaction,
    scope: Scope,
    draft: DeviceProfileDraft,
    action?: AuditAction,
  ): Promise<DeviceProfile> {
    const checks = { label: this.kind.label, directory: this.directory, routes: this.routes };
    return this.write(
      transaction,
      scope,
      draft,
      async (old) => {
        const shared = await profileFields(transaction, scope, checks, draft, old);
        const { transportType, profileData } = draft;
        checkTransportConfiguration(profileData.transportConfiguration);
        checkRules(profileData);
        await checkPackages(transaction, old?.id, draft);
        if (old && old.transportType !== transportType && (await hasDevices(transaction, old))) {
          throw new BadInputError(
            "Can't change device profile transport type because devices referenced it!",
          );
        }
        return { ...draft, ...shared };
      },
      { action },
    );
  }
}

/** A profile that trusts a certificate is found by that certificate, whatever key it was given. */
async function withProvisionKey(draft: DeviceProfileDraft): Promise<DeviceProfileDraft> {
  const provision = draft.profileData.provisionConfiguration as Document | null | undefined;
  const given = draft.provisionDeviceKey;
  if (provision?.type !== 'X509_CERTIFICATE_CHAIN')
    return { ...draft, provisionDeviceKey: typeof given === 'string' ? trimPasted(given) : null };
  const provisionDeviceKey = await provisionKeyOf(provision);
  return { ...draft, provisionType: provision.type, provisionDeviceKey };
}

function hasDevices({ manager }: Transaction, { id }: DeviceProfile): Promise<boolean> {
  return manager.existsBy(deviceKind.table, { deviceProfileId: id });
}
