import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import type { OtaType } from '@thornbill/messages';
import { BadInputError, type Uuid } from '@thornbill/model';
import { IsNull, Raw } from 'typeorm';
import { EntityService, Persistence } from '../common/entity-service.js';
import { advisoryLock } from '../common/locks.js';
import type { Page, PageLink } from '../common/paging.js';
import { type Scope, tenantIdOf } from '../common/scope.js';
import type { Fields } from '../common/table.js';
import { DeviceProfileService } from '../device-profiles/device-profile.service.js';
import { DeviceService } from '../devices/device.service.js';
import { readLimits } from '../tenant-profiles/read-limits.js';
import { type ChecksumAlgorithm, checksumOf } from './checksums.js';
import { hasData, type OtaPackage, otaPackageKind } from './ota-package.js';

const PIECE_BYTES = 512 * 1024;
const FIXED = ['type', 'title', 'versionLabel', 'tag', 'deviceProfileId', 'url'] as const;
const NO_FILE = {
  fileName: null,
  contentType: null,
  checksumAlgorithm: null,
  checksum: null,
  dataSize: null,
};

export type OtaPackageDraft = Pick<
  Fields<OtaPackage>,
  (typeof FIXED)[number] | 'additionalInfo'
> & { readonly id: Uuid | null };

export interface OtaUpload {
  readonly bytes: Buffer;
  readonly fileName: string;
  readonly contentType: string;
  readonly checksumAlgorithm: ChecksumAlgorithm;
  readonly checksum?: string | undefined;
}

@Injectable()
export class OtaPackageService extends EntityService<OtaPackage> {
  constructor(
    persistence: Persistence,
    private readonly profiles: DeviceProfileService,
    private readonly devices: DeviceService,
  ) {
    super(otaPackageKind, persistence);
  }

  /** Devices act on what a package says of itself, so only `additionalInfo` can change once it is set. */
  save(scope: Scope, draft: OtaPackageDraft): Promise<OtaPackage> {
    return this.database.transaction((transaction) =>
      this.write(transaction, scope, draft, async (old) => {
        if (draft.deviceProfileId)
          await this.profiles.within(transaction).get(scope, draft.deviceProfileId);
        if (draft.versionLabel.trim() === '')
          throw new BadInputError('OtaPackage version should be specified!');
        const changed =
          old &&
          FIXED.find((field) => old[field] !== draft[field] && (field !== 'url' || hasData(old)));
        if (changed)
          throw new BadInputError(
            `Updating otaPackage ${changed.replace('Label', '')} is prohibited!`,
          );
        return { ...NO_FILE, ...old, ...draft, tenantId: tenantIdOf(scope) };
      }),
    );
  }

  upload(
    scope: Scope,
    id: Uuid,
    { bytes, checksum: given, ...file }: OtaUpload,
  ): Promise<OtaPackage> {
    if (bytes.length === 0) throw new BadInputError('The file is empty');
    const checksum = checksumOf(file.checksumAlgorithm, bytes);
    if ((given?.trim().toLowerCase() ?? checksum) !== checksum)
      throw new BadInputError('Wrong otaPackage file!');
    return this.database.transaction(async (transaction) => {
      const old = await this.within(transaction).lock(scope, id, 'update');
      if (hasData(old)) throw new BadInputError('Updating otaPackage data is prohibited!');
      await checkRoom(transaction, old.tenantId, bytes.length);
      for (let position = 0; position * PIECE_BYTES < bytes.length; position++) {
        const piece = bytes.subarray(position * PIECE_BYTES, (position + 1) * PIECE_BYTES);
        await transaction.query('INSERT INTO ota_piece VALUES ($1, $2, $3)', [id, position, piece]);
      }
      return this.amend(transaction, scope, { id }, { ...file, checksum, dataSize: bytes.length });
    });
  }

  /** Empty past the last one. */
  async piece(scope: Scope, id: Uuid, position: number): Promise<Buffer> {
    const [piece] = await this.database.query<{ bytes: Buffer }>(
      `SELECT bytes FROM ota_piece JOIN ota_package ON id = package_id WHERE tenant_id = $1 AND id = $2 AND position = $3`,
      [tenantIdOf(scope), id, position],
    );
    return piece?.bytes ?? Buffer.alloc(0);
  }

  async file(scope: Scope, { id, dataSize }: OtaPackage): Promise<Buffer> {
    const pieces: Buffer[] = [];
    while (pieces.length * PIECE_BYTES < (dataSize ?? 0))
      pieces.push(await this.piece(scope, id, pieces.length));
    return Buffer.concat(pieces);
  }

  /** Those that the profile's devices can be given. */
  async assignable(
    scope: Scope,
    link: PageLink,
    deviceProfileId: Uuid,
    type: OtaType,
  ): Promise<Page<OtaPackage>> {
    await this.profiles.infos.get(scope, deviceProfileId);
    const withData = Raw(
      (id) =>
        `${id} IN (SELECT id FROM ota_package WHERE url IS NOT NULL OR data_size IS NOT NULL)`,
    );
    return this.page(scope, link, { deviceProfileId, type, id: withData });
  }

  /** The device's own, or else its profile's. */
  async assignedTo(scope: Scope, deviceId: Uuid, type: OtaType): Promise<OtaPackage | null> {
    const column = type === 'FIRMWARE' ? 'firmware_id' : 'software_id';
    const [assigned] = await this.database.query<{ id: Uuid | null }>(
      `SELECT coalesce(device.${column}, profile.${column}) AS id
       FROM device JOIN device_profile profile ON profile.id = device_profile_id WHERE device.id = $1`,
      [deviceId],
    );
    return assigned?.id ? this.find(scope, { id: assigned.id }) : null;
  }

  /** How many of the profile's devices have no package of their own. */
  async countFollowers(scope: Scope, deviceProfileId: Uuid, type: OtaType): Promise<number> {
    await this.profiles.infos.get(scope, deviceProfileId);
    return this.devices.count(scope, {
      deviceProfileId,
      [type === 'FIRMWARE' ? 'firmwareId' : 'softwareId']: IsNull(),
    });
  }

  protected override async beforeDelete(
    transaction: Transaction,
    _scope: Scope,
    { id }: OtaPackage,
  ): Promise<void> {
    for (const [table, holders] of [
      ['device', 'devices'],
      ['device_profile', 'device profile'],
    ] as const) {
      const users = await transaction.query(
        `SELECT FROM ${table} WHERE firmware_id = $1 OR software_id = $1 LIMIT 1`,
        [id],
      );
      if (users.length > 0)
        throw new BadInputError(`The otaPackage referenced by the ${holders} cannot be deleted!`);
    }
  }
}

async function checkRoom(
  transaction: Transaction,
  tenantId: Uuid,
  addedBytes: number,
): Promise<void> {
  const limit = (await readLimits(transaction, tenantId))?.maxOtaPackagesInBytes;
  if (!limit) return;
  await advisoryLock(transaction, 'ota bytes', tenantId);
  const [used] = await transaction.query<{ bytes: number | null }>(
    'SELECT sum(data_size)::bigint AS bytes FROM ota_package WHERE tenant_id = $1',
    [tenantId],
  );
  if ((used?.bytes ?? 0) + addedBytes > limit)
    throw new BadInputError(`The tenant's packages would exceed the limit of ${limit} bytes`);
}
