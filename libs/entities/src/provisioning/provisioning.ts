import { Injectable } from '@nestjs/common';
import { Database, isDataFault, type Transaction } from '@thornbill/database';
import {
  credentialsIdOf,
  type ProvisionRequest,
  type ProvisionResponse,
} from '@thornbill/messages';
import { BadInputError, trimPasted } from '@thornbill/model';
import { TelemetryWriter } from '@thornbill/telemetry';
import { X509Certificate } from 'node:crypto';
import { Any } from 'typeorm';
import { entityJson } from '../common/entity-json.js';
import { QuotaError } from '../common/errors.js';
import { advisoryLock } from '../common/locks.js';
import { randomAlphanumerics } from '../common/random-text.js';
import { authorOf, systemScope, tenantScope } from '../common/scope.js';
import type { Document } from '../common/table.js';
import type { DeviceProfile } from '../device-profiles/device-profile.js';
import { DeviceProfileService } from '../device-profiles/device-profile.service.js';
import { certificateIdOf } from '../devices/certificates.js';
import {
  type CredentialsDraft,
  credentialsTable,
  type DeviceCredentials,
} from '../devices/device-credentials.js';
import { type Device, deviceKind } from '../devices/device.js';
import { DeviceService } from '../devices/device.service.js';
import { RuleMessages } from '../rule-messages/rule-messages.js';
import { deviceNameIn, signedPart } from './certificate-chains.js';

/** The server attribute that keeps a device's credentials from being handed out again. */
export const PROVISION_STATE = 'provisionState';

const PROVISIONING = systemScope('provisioning');
const NAME_LENGTH = 20;

type DeviceRequest = Pick<
  ProvisionRequest,
  'deviceName' | 'credentialsType' | 'credentials' | 'isGateway'
>;

/** Gives credentials to a device that knows its profile's secret, or holds a certificate that the profile trusts. */
@Injectable()
export class Provisioning {
  constructor(
    private readonly database: Database,
    private readonly profiles: DeviceProfileService,
    private readonly devices: DeviceService,
    private readonly messages: RuleMessages,
    private readonly writer: TelemetryWriter,
  ) {}

  async bySecret(request: ProvisionRequest): Promise<ProvisionResponse> {
    const refused = { credentialsType: '', credentials: '' };
    const withKey = (key: string): Promise<DeviceProfile | null> =>
      this.profiles.find(PROVISIONING, { provisionDeviceKey: key });
    // A profile's key is trimmed when it is saved, but a device may have it with the spaces.
    const profile = (await withKey(request.key)) ?? (await withKey(trimPasted(request.key)));
    const { type, provisionDeviceSecret: secret } = configurationOf(profile);
    const mayCreate = type === 'ALLOW_CREATE_NEW_DEVICES';
    // Hashes are compared, so that the time taken tells nothing of the secret.
    const knowsSecret =
      typeof secret === 'string' &&
      credentialsIdOf(trimPasted(secret)) === credentialsIdOf(trimPasted(request.secret));
    if (
      profile === null ||
      !knowsSecret ||
      !(mayCreate || type === 'CHECK_PRE_PROVISIONED_DEVICES')
    )
      return { ...refused, status: 'NOT_FOUND' };

    const { deviceName, credentialsType, credentials, isGateway } = request;
    const wanted = {
      deviceName: deviceName === '' ? randomAlphanumerics(NAME_LENGTH) : deviceName.trim(),
      credentialsType,
      credentials,
      isGateway,
    };
    const given = await this.attempt(profile, wanted, async (transaction, known) => {
      if (known === null) return mayCreate ? this.create(transaction, profile, wanted) : undefined;
      const isItsTurn =
        !mayCreate &&
        known.deviceProfileId === profile.id &&
        (await this.markProvisioned(transaction, known));
      await this.tell(
        transaction,
        known,
        isItsTurn ? 'PROVISION_SUCCESS' : 'PROVISION_FAILURE',
        wanted,
      );
      return isItsTurn ? credentialsOf(transaction, known) : undefined;
    });
    if (given === undefined) return { ...refused, status: 'FAILURE' };
    return {
      status: 'SUCCESS',
      credentialsType: given.credentialsType,
      credentials: given.credentialsValue ?? given.credentialsId,
    };
  }

  /** Stores the leaf as a device's credentials, if a profile trusts one of its issuers. */
  async byChain(certificates: readonly Uint8Array[]): Promise<void> {
    const [leaf, ...issuers] = signedPart(certificates.map((der) => new X509Certificate(der)));
    const ids = issuers.map(certificateIdOf);
    const profiles = await this.profiles.list(PROVISIONING, {
      provisionType: 'X509_CERTIFICATE_CHAIN',
      provisionDeviceKey: Any(ids),
    });
    const [profile] = ids.flatMap((id) =>
      profiles.filter(({ provisionDeviceKey }) => provisionDeviceKey === id),
    );
    if (leaf === undefined || profile === undefined) return;
    const configuration = configurationOf(profile);
    const deviceName = await deviceNameIn(leaf, configuration);
    if (!deviceName) return;

    const wanted = {
      deviceName,
      credentialsType: 'X509_CERTIFICATE',
      credentials: leaf.raw.toString('base64'),
      isGateway: false,
    } as const;
    await this.attempt(profile, wanted, async (transaction, known) => {
      if (known === null)
        return configuration.allowCreateNewDevicesByX509Certificate === true
          ? this.create(transaction, profile, wanted)
          : undefined;
      const old = await credentialsOf(transaction, known);
      const mayReplace =
        known.deviceProfileId === profile.id && old.credentialsType === 'X509_CERTIFICATE';
      if (mayReplace && old.credentialsValue !== wanted.credentials)
        await this.devices.saveIn(
          transaction,
          tenantScope(known.tenantId, authorOf(PROVISIONING)),
          known,
          {
            credentials: draftOf(wanted),
          },
        );
      return undefined;
    });
  }

  /** Undefined also if the name or the credentials are refused. */
  private async attempt(
    { tenantId }: DeviceProfile,
    { deviceName: name }: DeviceRequest,
    work: (
      transaction: Transaction,
      known: Device | null,
    ) => Promise<DeviceCredentials | undefined>,
  ): Promise<DeviceCredentials | undefined> {
    try {
      return await this.database.transaction(async (transaction) => {
        await advisoryLock(transaction, 'provisioning', tenantId, name);
        return work(
          transaction,
          await this.devices.within(transaction).find(tenantScope(tenantId), { name }),
        );
      });
    } catch (error) {
      if (error instanceof BadInputError || error instanceof QuotaError || isDataFault(error))
        return undefined;
      throw error;
    }
  }

  private async create(
    transaction: Transaction,
    profile: DeviceProfile,
    wanted: DeviceRequest,
  ): Promise<DeviceCredentials> {
    const draft = {
      name: wanted.deviceName,
      deviceProfileId: profile.id,
      additionalInfo: wanted.isGateway ? { gateway: true } : null,
    };
    const options = wanted.credentials === '' ? {} : { credentials: draftOf(wanted) };
    const device = await this.devices.saveIn(
      transaction,
      tenantScope(profile.tenantId, authorOf(PROVISIONING)),
      draft,
      options,
    );
    await this.markProvisioned(transaction, device);
    await this.send(transaction, device, 'ENTITY_CREATED', entityJson(deviceKind, device));
    await this.tell(transaction, device, 'PROVISION_SUCCESS', wanted);
    return credentialsOf(transaction, device);
  }

  /** False if it was already. In the transaction, as it is what hands out credentials only once. */
  private markProvisioned(transaction: Transaction, { id, tenantId }: Device): Promise<boolean> {
    return this.writer.setAttributeIn(transaction, {
      tenantId,
      entityId: id,
      entityType: 'DEVICE',
      author: authorOf(PROVISIONING),
      scope: 'SERVER_SCOPE',
      key: PROVISION_STATE,
      value: 'provisioned',
    });
  }

  /** Without the secret and the credentials, which rule chains would log and pass on. */
  private tell(
    transaction: Transaction,
    device: Device,
    type: string,
    { deviceName, credentialsType, isGateway }: DeviceRequest,
  ): Promise<void> {
    return this.send(transaction, device, type, {
      deviceName,
      credentialsType,
      gateway: isGateway,
    });
  }

  private async send(
    transaction: Transaction,
    device: Device,
    type: string,
    data: Document,
  ): Promise<void> {
    const { id, tenantId, customerId, deviceProfileId: profileId } = device;
    const originator = { entityType: 'DEVICE', id } as const;
    await this.messages.sendIn(transaction, {
      tenantId,
      customerId,
      originator,
      profileId,
      type,
      metadata: { tenantId },
      data: JSON.stringify(data),
    });
  }
}

function configurationOf(profile: DeviceProfile | null): Document {
  return (profile?.profileData.provisionConfiguration ?? {}) as Document;
}

function draftOf({ credentialsType, credentials }: DeviceRequest): CredentialsDraft {
  return { credentialsType, credentialsId: credentials, credentialsValue: credentials };
}

function credentialsOf({ manager }: Transaction, { id }: Device): Promise<DeviceCredentials> {
  return manager.findOneByOrFail(credentialsTable, { deviceId: id });
}
