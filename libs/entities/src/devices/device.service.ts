import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { deviceByToken, type TransportDevice } from '@thornbill/messages';
import { BadInputError, type Uuid } from '@thornbill/model';
import { randomUUID } from 'node:crypto';
import { And, Any, type FindOperator, Not, Raw } from 'typeorm';
import { explained, Persistence } from '../common/entity-service.js';
import { NotFoundError, StaleVersionError } from '../common/errors.js';
import type { NameConflictPolicy } from '../common/name-conflicts.js';
import type { Page, PageLink } from '../common/paging.js';
import { randomAlphanumerics } from '../common/random-text.js';
import { insertRows, updateRows } from '../common/rows.js';
import { requireSystem, type Scope } from '../common/scope.js';
import type { Document, Target } from '../common/table.js';
import { CustomerService } from '../customers/customer.service.js';
import type { DeviceProfile } from '../device-profiles/device-profile.js';
import { DeviceProfileService } from '../device-profiles/device-profile.service.js';
import { notifyGateway } from '../gateways/gateway-notices.js';
import { type AssignedPackages, checkPackages } from '../ota/ota-package.js';
import type { Profiled } from '../profiles/profile.js';
import {
  type CustomerInfo,
  type ProfiledDraft,
  ProfiledService,
  type Save,
} from '../profiles/profiled-service.js';
import { DeadLetterLimits } from './dead-letter-limits.js';
import {
  type CredentialsDraft,
  credentialsTable,
  type DeviceCredentials,
  normalizeCredentials,
  userNameCacheKeys,
} from './device-credentials.js';
import { type Device, deviceKind } from './device.js';
import { devicesByCredentials } from './transport-devices.js';

export interface DeviceDraft extends ProfiledDraft, Partial<AssignedPackages> {
  readonly deviceProfileId?: Uuid | null;
  readonly deviceData?: Document | null;
}

export interface DeviceSaveOptions extends NameConflictPolicy {
  /** For a new device, in place of a random one. */
  readonly accessToken?: string | undefined;
  /** For a new or a stored device. */
  readonly credentials?: CredentialsDraft;
}

export interface DeviceWithState extends Device, CustomerInfo {
  readonly active: boolean;
}

const TOKEN_LENGTH = 20;

const CREDENTIALS_CONFLICTS = {
  device_credentials_id: 'Device credentials are already assigned to another device!',
};

const IS_ACTIVE = Raw(
  (id) => `EXISTS (SELECT FROM attribute WHERE entity_id = ${id}
             AND scope = 'SERVER_SCOPE' AND key = 'active' AND value = 'true')`,
) as FindOperator<Uuid>;

@Injectable()
export class DeviceService extends ProfiledService<
  Device,
  DeviceProfile,
  DeviceDraft,
  DeviceSaveOptions
> {
  protected readonly profileProperty = 'deviceProfileId';

  constructor(
    persistence: Persistence,
    profiles: DeviceProfileService,
    customers: CustomerService,
    private readonly deadLetters: DeadLetterLimits,
  ) {
    super(deviceKind, persistence, profiles, customers);
  }

  /** A page of devices, each with its `active` attribute. */
  async pageWithState(
    scope: Scope,
    link: PageLink,
    {
      active,
      ...where
    }: {
      customerId?: Uuid | undefined;
      type?: string | undefined;
      deviceProfileId?: Uuid | undefined;
      active?: boolean | undefined;
    },
  ): Promise<Page<DeviceWithState>> {
    const id = active === undefined ? undefined : active ? IS_ACTIVE : Not(IS_ACTIVE);
    const page = await this.pageOfInfos(scope, link, { ...where, id });
    return { ...page, data: await this.withState(scope, page.data) };
  }

  async getWithState(scope: Scope, id: Uuid): Promise<DeviceWithState> {
    const [device] = await this.withState(scope, [await this.getInfo(scope, id)]);
    return device as DeviceWithState;
  }

  async credentials(scope: Scope, deviceId: Uuid): Promise<DeviceCredentials> {
    return credentialsOf(this.database, await this.get(scope, deviceId));
  }

  updateCredentials(
    scope: Scope,
    draft: CredentialsDraft & Target & { readonly deviceId: Uuid },
  ): Promise<DeviceCredentials> {
    return this.database.transaction(async (transaction) => {
      this.attempt(transaction, scope, 'CREDENTIALS_UPDATED', { id: draft.deviceId });
      const device = await this.within(transaction).lock(scope, draft.deviceId, 'update');
      const old = await credentialsOf(transaction, device);
      if (draft.id !== old.id) {
        throw new BadInputError("The id must be that of the device's existing credentials");
      }
      if ((draft.version ?? old.version) !== old.version) {
        throw new StaleVersionError('Device credentials');
      }
      return this.replaceCredentials(transaction, scope, device, old, draft);
    });
  }

  /** The devices of those credentials that are known, by the credentials' ids. */
  byTokens(scope: Scope, ids: readonly string[]): Promise<Map<string, TransportDevice>> {
    requireSystem(scope);
    return devicesByCredentials(this.database, this.deadLetters, ids);
  }

  protected async ownFields(
    draft: DeviceDraft,
    profile: DeviceProfile,
    { transaction, old }: { transaction: Transaction; old: Device | undefined },
  ): Promise<Omit<Device, keyof Profiled>> {
    if (old) notifyGateway(this.changes, transaction, old, draft.name);
    return {
      ...(await checkPackages(transaction, profile.id, draft)),
      deviceProfileId: profile.id,
      deviceData: deviceDataFor(profile.transportType, draft.deviceData),
    };
  }

  protected override beforeDelete(transaction: Transaction, _scope: Scope, device: Device): void {
    notifyGateway(this.changes, transaction, device);
  }

  override async saveAllIn(
    transaction: Transaction,
    scope: Scope,
    saves: readonly Save<DeviceDraft, DeviceSaveOptions>[],
  ): Promise<Device[]> {
    const devices = await super.saveAllIn(transaction, scope, saves);
    const added: DeviceCredentials[] = [];
    for (const [index, { draft, options = {} }] of saves.entries()) {
      const device = devices[index] as Device;
      if (!draft.id) {
        const credentials = credentialsFor(
          device,
          options.credentials ?? tokenCredentials(options),
        );
        added.push(credentials);
        const staleKeys = userNameCacheKeys(credentials);
        if (staleKeys.length > 0) this.announce(transaction, device, staleKeys);
      } else if (options.credentials) {
        const old = await credentialsOf(transaction, device);
        await this.replaceCredentials(transaction, scope, device, old, options.credentials);
      }
    }
    await explained(insertRows(transaction, credentialsTable, added), CREDENTIALS_CONFLICTS);
    return devices;
  }

  private async withState(
    scope: Scope,
    devices: (Device & CustomerInfo)[],
  ): Promise<DeviceWithState[]> {
    const active = await this.list(scope, { id: And(Any(devices.map(({ id }) => id)), IS_ACTIVE) });
    const activeIds = new Set(active.map(({ id }) => id));
    return devices.map((device) => ({ ...device, active: activeIds.has(device.id) }));
  }

  private async replaceCredentials(
    transaction: Transaction,
    scope: Scope,
    device: Device,
    old: DeviceCredentials,
    draft: CredentialsDraft,
  ): Promise<DeviceCredentials> {
    const credentials = { ...old, ...normalizeCredentials(draft), version: old.version + 1 };
    await explained(
      updateRows(transaction, credentialsTable, [credentials]),
      CREDENTIALS_CONFLICTS,
    );
    this.announce(transaction, device, [
      deviceByToken.cacheKey(old.credentialsId),
      ...userNameCacheKeys(credentials),
    ]);
    const data = { credentials: { credentialsType: credentials.credentialsType } };
    await this.record(transaction, scope, device, { type: 'CREDENTIALS_UPDATED', data });
    return credentials;
  }
}

function tokenCredentials({ accessToken }: DeviceSaveOptions): CredentialsDraft {
  const credentialsId = accessToken || randomAlphanumerics(TOKEN_LENGTH);
  return { credentialsType: 'ACCESS_TOKEN', credentialsId, credentialsValue: null };
}

function credentialsFor(
  { id: deviceId, createdTime }: Device,
  draft: CredentialsDraft,
): DeviceCredentials {
  return { ...normalizeCredentials(draft), id: randomUUID(), createdTime, version: 1, deviceId };
}

async function credentialsOf(
  { manager }: Pick<Transaction, 'manager'>,
  device: Device,
): Promise<DeviceCredentials> {
  const credentials = await manager.findOneBy(credentialsTable, { deviceId: device.id });
  if (credentials === null) throw new NotFoundError();
  return credentials;
}

/** Keeps the device's own transport settings only if they are for its profile's transport. */
function deviceDataFor(transportType: string, given: Document | null | undefined): Document {
  const own = given?.transportConfiguration as Document | null | undefined;
  return {
    configuration: { type: 'DEFAULT' },
    transportConfiguration: own?.type === transportType ? own : { type: transportType },
  };
}
