import type { Sql } from '@thornbill/database';
import type { OtaType } from '@thornbill/messages';
import { BadInputError, urlWithoutSecrets, type Uuid } from '@thornbill/model';
import { hiddenFromVisitors, readableInTenant } from '../common/access.js';
import type { EntityKind } from '../common/entity-kind.js';
import { type Document, entityTable, type TenantEntity } from '../common/table.js';

export const OTA_TYPES = ['FIRMWARE', 'SOFTWARE'] as const;

export interface OtaPackage extends TenantEntity {
  readonly deviceProfileId: Uuid | null;
  readonly type: OtaType;
  readonly title: string;
  /** What the API calls `version`. */
  readonly versionLabel: string;
  readonly tag: string | null;
  /** Set in place of a file. */
  readonly url: string | null;
  readonly fileName: string | null;
  readonly contentType: string | null;
  readonly checksumAlgorithm: string | null;
  readonly checksum: string | null;
  /** Null until a file is uploaded. */
  readonly dataSize: number | null;
  readonly additionalInfo: Document | null;
}

/** The packages of a device or a profile. */
export interface AssignedPackages {
  readonly firmwareId: Uuid | null;
  readonly softwareId: Uuid | null;
}

export const PACKAGE_COLUMNS = { firmwareId: 'uuid', softwareId: 'uuid' } as const;
export const PACKAGE_REFERENCES = { firmwareId: 'OTA_PACKAGE', softwareId: 'OTA_PACKAGE' } as const;

export const otaPackageKind = {
  type: 'OTA_PACKAGE',
  label: 'OTA package',
  table: entityTable<OtaPackage>('ota_package', {
    tenantId: 'uuid',
    deviceProfileId: 'uuid',
    type: 'text',
    title: 'text',
    versionLabel: 'text',
    tag: 'text',
    url: 'text',
    fileName: 'text',
    contentType: 'text',
    checksumAlgorithm: 'text',
    checksum: 'text',
    dataSize: 'bigint',
    additionalInfo: 'json',
  }),
  references: { tenantId: 'TENANT', deviceProfileId: 'DEVICE_PROFILE' },
  customer: 'none',
  deletion: 'cascade',
  // A package's URL may hold credentials.
  access: hiddenFromVisitors(readableInTenant()),
  nameProperty: 'title',
  queryFields: ['type', 'title', 'additionalInfo'],
  searched: ['title'],
  shortTexts: ['versionLabel', 'tag', 'url', 'fileName', 'contentType'],
  sortAliases: { version: 'versionLabel' },
  conflicts: () => ({
    ota_package_title: 'OtaPackage with such title and version already exists!',
  }),
  tenantOf: ({ tenantId }) => tenantId,
  json: ({ versionLabel, ...typed }, row) => ({
    ...typed,
    name: row.title,
    version: versionLabel,
    hasData: hasData(row),
    externalId: null,
  }),
  redacted: ({ url }) => ({ url: url && urlWithoutSecrets(url) }),
} satisfies EntityKind<OtaPackage>;

export function hasData({ url, dataSize }: OtaPackage): boolean {
  return url !== null || dataSize !== null;
}

/** Refuses a package that has no data, or is of another type or profile. A profile is of one tenant. */
export async function checkPackages(
  sql: Sql,
  profileId: Uuid | undefined,
  wanted: Partial<AssignedPackages>,
): Promise<AssignedPackages> {
  const { firmwareId = null, softwareId = null } = wanted;
  for (const [id, type] of [
    [firmwareId, 'FIRMWARE'],
    [softwareId, 'SOFTWARE'],
  ] as const) {
    if (id === null) continue;
    const found = await sql.manager.findOneBy(otaPackageKind.table, { id });
    const noun = type.toLowerCase();
    if (found === null || found.deviceProfileId !== profileId)
      throw new BadInputError(
        `Can't assign ${noun} that does not exist, or is for a different device profile!`,
      );
    if (found.type !== type)
      throw new BadInputError(`Can't assign ${noun} with type: ${found.type}`);
    if (!hasData(found)) throw new BadInputError(`Can't assign ${noun} with empty data!`);
  }
  return { firmwareId, softwareId };
}
