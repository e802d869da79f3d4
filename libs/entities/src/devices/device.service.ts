import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { deviceByToken, type TransportDevice } from '@thornbill/messages';
import { BadInputError, type Uuid } from '@thornbill/model';
import { randomUUID } from 'node:crypto';
import { And, Any, type FindOperator, Not, Raw } from 'typeorm';
import { EntityService, explained, Persistence } from '../common/entity-service.js';
import { NotFoundError, StaleVersionError } from '../common/errors.js';
import { type NameConflictPolicy, resolveName } from '../common/name-conflicts.js';
import type { Page, PageLink } from '../common/paging.js';
import { randomAlphanumerics } from '../common/random-text.js';
import { requireSystem, type Scope, tenantIdOf } from '../common/scope.js';
import type { Document, Target } from '../common/table.js';
import { DeviceProfileService } from '../device-profiles/device-profile.service.js';
import {
  type CredentialsDraft,
  credentialsTable,
  type DeviceCredentials,
  normalizeCredentials,
} from './device-credentials.js';
import { type Device, deviceKind } from './device.js';

export interface DeviceDraft extends Target {
  readonly name: string;
  /** Names the profile if `deviceProfileId` does not. */
  readonly type?: string | null;
  readonly label?: string | null;
  readonly deviceProfileId?: Uuid | null;
  readonly deviceData?: Document | null;
  readonly additionalInfo?: Document | null;
}

export interface DeviceSaveOptions extends NameConflictPolicy {
  /** For a new device, in place of a random one. */
  readonly accessToken?: string | undefined;
  /** For a new or a stored device. */
  readonly credentials?: CredentialsDraft;
}

export interface DeviceWithState extends Device {
  readonly active: boolean;
}

const TOKEN_LENGTH = 20;

const IS_ACTIVE = Raw(
  (id) => `EXISTS (SELECT FROM attribute WHERE entity_id = ${id}
             AND scope = 'SERVER_SCOPE' AND key = 'active' AND value = 'true')`,
) as FindOperator<Uuid>;

@Injectable()
export class DeviceService extends EntityService<Device> {
  constructor(
    persistence: Persistence,
    private readonly profiles: DeviceProfileService,
  ) {
    super(deviceKind, persistence);
  }

  save(scope: Scope, draft: DeviceDraft, options: DeviceSaveOptions = {}): Promise<Device> {
    return this.database.transaction((transaction) =>
      this.saveIn(transaction, scope, draft, options),
    );
  }

  async saveIn(
    transaction: Transaction,
    scope: Scope,
    draft: DeviceDraft,
    options: DeviceSaveOptions = {},
  ): Promise<Device> {
    const { name, type = null, label = null, deviceProfileId = null, deviceData } = draft;
    const tenantId = tenantIdOf(scope);
    const device = await this.write(transaction, scope, draft, async (old) => {
      const profile = await this.profiles.choose(transaction, scope, deviceProfileId, type);
      return {
        tenantId,
        name: await resolveName(transaction, deviceKind, { tenantId, id: old?.id, name }, options),
        type: profile.name,
        label,
        deviceProfileId: profile.id,
        deviceData: deviceDataFor(profile.transportType, deviceData),
        additionalInfo: draft.additionalInfo ?? null,
      };
    });
    if (draft.id && options.credentials === undefined) return device;
    const old = draft.id ? await credentialsOf(transaction, device) : undefined;
    const credentials = options.credentials ?? {
      credentialsType: 'ACCESS_TOKEN',
      credentialsId: options.accessToken || randomAlphanumerics(TOKEN_LENGTH),
      credentialsValue: null,
    };
    await this.storeCredentials(transaction, device, old, credentials);
    return device;
  }

  /** A page of devices, each with its `active` attribute. The search covers the profile's name. */
  async pageWithState(
    scope: Scope,
    link: PageLink,
    {
      active,
      ...where
    }: {
      type?: string | undefined;
      deviceProfileId?: Uuid | undefined;
      active?: boolean | undefined;
    },
  ): Promise<Page<DeviceWithState>> {
    const id = active === undefined ? undefined : active ? IS_ACTIVE : Not(IS_ACTIVE);
    const page = await this.page(scope, { ...link, alsoSearched: ['type'] }, { ...where, id });
    return { ...page, data: await this.withState(scope, page.data) };
  }

  async getWithState(scope: Scope, id: Uuid): Promise<DeviceWithState> {
    const [device] = await this.withState(scope, [await this.get(scope, id)]);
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
      const device = await this.within(transaction).lock(scope, draft.deviceId, 'update');
      const old = await credentialsOf(transaction, device);
      if (draft.id !== old.id) {
        throw new BadInputError("The id must be that of the device's existing credentials");
      }
      if ((draft.version ?? old.version) !== old.version) {
        throw new StaleVersionError('Device credentials');
      }
      return this.storeCredentials(transaction, device, old, draft);
    });
  }

  /** The devices of those tokens that are known, by token. */
  async byTokens(scope: Scope, tokens: readonly string[]): Promise<Map<string, TransportDevice>> {
    requireSystem(scope);
    const rows = await this.database.query<TransportDevice & { token: string }>(
      `SELECT credentials_id AS token, device.id, tenant_id AS "tenantId", name,
         device_profile_id AS "profileId"
       FROM device_credentials JOIN device ON device.id = device_id
       WHERE credentials_id = ANY($1) AND credentials_type = 'ACCESS_TOKEN'`,
      // PostgreSQL refuses a NUL, which would fail the look-up of all the others.
      [tokens.filter((token) => !token.includes('\0'))],
    );
    return new Map(rows.map(({ token, ...device }) => [token, device]));
  }

  private async withState(scope: Scope, devices: Device[]): Promise<DeviceWithState[]> {
    const active = await this.list(scope, { id: And(Any(devices.map(({ id }) => id)), IS_ACTIVE) });
    const activeIds = new Set(active.map(({ id }) => id));
    return devices.map((device) => ({ ...device, active: activeIds.has(device.id) }));
  }

  private async storeCredentials(
    transaction: Transaction,
    device: Device,
    old: DeviceCredentials | undefined,
    draft: CredentialsDraft,
  ): Promise<DeviceCredentials> {
    const credentials: DeviceCredentials = {
      ...normalizeCredentials(draft),
      id: old?.id ?? randomUUID(),
      createdTime: old?.createdTime ?? Date.now(),
      version: (old?.version ?? 0) + 1,
      deviceId: device.id,
    };
    await explained(transaction.manager.upsert(credentialsTable, credentials, ['id']), {
      device_credentials_id: 'Device credentials are already assigned to another device!',
    });
    if (old) this.announce(transaction, device, [deviceByToken.cacheKey(old.credentialsId)]);
    return credentials;
  }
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
