import { apiJson, OTA_TYPES, type OtaPackage, otaPackageKind } from '@thornbill/entities';
import { z } from 'zod';
import {
  document,
  flag,
  name,
  readOnly,
  reference,
  tenantEntityFields,
  text,
} from '../rest/schemas.js';

const blankAsNone = text.transform((value) => value?.trim() || null);

export const otaPackageSchema = z
  .object({
    ...tenantEntityFields,
    deviceProfileId: reference,
    type: z.enum(OTA_TYPES),
    title: name,
    version: name,
    tag: blankAsNone,
    url: blankAsNone,
    usesUrl: flag,
    additionalInfo: document,
    name: readOnly(z.string()),
    hasData: readOnly(z.boolean()),
    fileName: readOnly(z.string()),
    contentType: readOnly(z.string()),
    checksumAlgorithm: readOnly(z.string()),
    checksum: readOnly(z.string()),
    dataSize: readOnly(z.number()),
    data: readOnly(z.string()),
  })
  .refine(({ usesUrl, url }) => !usesUrl || url !== null, 'Ota package URL should be specified!')
  .transform(({ id, deviceProfileId, type, title, version, tag, url, additionalInfo }) => ({
    id,
    deviceProfileId,
    type,
    title,
    versionLabel: version,
    tag,
    url,
    additionalInfo,
  }));

export type OtaPackageJson = z.input<typeof otaPackageSchema>;

export function otaPackageJson(otaPackage: OtaPackage): OtaPackageJson {
  return apiJson(otaPackageKind, otaPackage);
}
