import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import { Raw } from 'typeorm';
import { Persistence } from '../common/entity-service.js';
import { takeTurns } from '../common/locks.js';
import { type Scope, tenantIdOf } from '../common/scope.js';
import { ServiceWithDefault } from '../common/service-with-default.js';
import type { Fields, Target } from '../common/table.js';
import { deviceKind } from '../devices/device.js';
import { QueueService } from '../queues/queue.service.js';
import { RuleChainService } from '../rule-chains/rule-chain.service.js';
import { type DeviceProfile, deviceProfileKind } from './device-profile.js';

export type DeviceProfileDraft = Target & Omit<Fields<DeviceProfile>, 'tenantId'>;

const SAMPLED_DEVICES = 100;

const KEYS = {
  timeseries: `SELECT name FROM ts_key WHERE tenant_id = $1 AND id IN (
    SELECT jsonb_object_keys(data)::int FROM ts_latest JOIN devices ON devices.id = entity_id)`,
  attributes: `SELECT DISTINCT key AS name FROM attribute JOIN devices ON id = entity_id
    WHERE value IS NOT NULL`,
};

@Injectable()
export class DeviceProfileService extends ServiceWithDefault<DeviceProfile> {
  protected readonly defaultIsKept = 'Deletion of Default Device Profile is prohibited!';

  constructor(
    persistence: Persistence,
    private readonly ruleChains: RuleChainService,
    private readonly queues: QueueService,
  ) {
    super(deviceProfileKind, persistence);
  }

  save(scope: Scope, draft: DeviceProfileDraft): Promise<DeviceProfile> {
    return this.database.transaction((transaction) => this.saveIn(transaction, scope, draft));
  }

  createDefault(transaction: Transaction, scope: Scope): Promise<DeviceProfile> {
    return this.saveIn(transaction, scope, { ...plainProfile('default'), isDefault: true });
  }

  /** By id if there is one; otherwise by name, made if missing; otherwise the default. */
  async choose(
    transaction: Transaction,
    scope: Scope,
    id: Uuid | null,
    name: string | null,
  ): Promise<DeviceProfile> {
    const reader = this.within(transaction);
    if (id) return reader.get(scope, id);
    if (!name) return this.getDefault(scope, transaction);
    const known = await reader.find(scope, { name });
    if (known !== null) return known;
    await takeTurns(transaction, this.kind.type, tenantIdOf(scope), name);
    return (
      (await reader.find(scope, { name })) ?? this.saveIn(transaction, scope, plainProfile(name))
    );
  }

  /** Those that have devices. */
  listInUse(scope: Scope): Promise<DeviceProfile[]> {
    return this.list(scope, {
      id: Raw((id) => `EXISTS (SELECT FROM device WHERE device_profile_id = ${id})`),
    });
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

  private saveIn(
    transaction: Transaction,
    scope: Scope,
    draft: DeviceProfileDraft,
  ): Promise<DeviceProfile> {
    const { defaultRuleChainId, defaultQueueName: name, transportType } = draft;
    return this.write(transaction, scope, draft, async (old) => {
      if (defaultRuleChainId)
        await this.ruleChains.within(transaction).get(scope, defaultRuleChainId);
      if (name && (await this.queues.within(transaction).count(scope, { name })) === 0) {
        throw new BadInputError(`Device profile is referencing to non-existent queue ${name}!`);
      }
      if (old && old.transportType !== transportType && (await hasDevices(transaction, old))) {
        throw new BadInputError(
          "Can't change device profile transport type because devices referenced it!",
        );
      }
      const isDefault = this.staysDefault(old, draft.isDefault);
      return { ...draft, tenantId: tenantIdOf(scope), isDefault };
    });
  }
}

function hasDevices({ manager }: Transaction, { id }: DeviceProfile): Promise<boolean> {
  return manager.existsBy(deviceKind.table, { deviceProfileId: id });
}

function plainProfile(name: string): DeviceProfileDraft {
  return {
    name,
    description: 'Default device profile',
    image: null,
    isDefault: false,
    transportType: 'DEFAULT',
    provisionType: 'DISABLED',
    provisionDeviceKey: null,
    profileData: {
      configuration: { type: 'DEFAULT' },
      transportConfiguration: { type: 'DEFAULT' },
      provisionConfiguration: { type: 'DISABLED', provisionDeviceSecret: null },
      alarms: null,
    },
    defaultRuleChainId: null,
    defaultQueueName: null,
  };
}
