import { apiJson, type Asset, assetKind, type CustomerInfo } from '@thornbill/entities';
import { z } from 'zod';
import { pageQuery } from '../rest/paging.js';
import { document, name, reference, tenantEntityFields, text, uuid } from '../rest/schemas.js';

export const assetSchema = z.object({
  ...tenantEntityFields,
  customerId: reference,
  name,
  type: text,
  label: text,
  assetProfileId: reference,
  additionalInfo: document,
});

export const assetInfoSchema = assetSchema.extend({
  customerTitle: text,
  customerIsPublic: z.boolean(),
  assetProfileName: z.string(),
});

export const assetInfoQuery = pageQuery.extend({
  type: z.string().optional(),
  assetProfileId: uuid.optional(),
});

export type AssetJson = z.input<typeof assetSchema>;
export type AssetInfoJson = z.input<typeof assetInfoSchema>;

/** `type` wins over the profile's id. */
export function assetFilterOf({
  type,
  assetProfileId,
}: z.output<typeof assetInfoQuery>): Partial<Pick<Asset, 'type' | 'assetProfileId'>> {
  return type ? { type } : { assetProfileId };
}

export function assetJson(asset: Asset): AssetJson {
  return apiJson(assetKind, asset);
}

export function assetInfoJson(asset: Asset & CustomerInfo): AssetInfoJson {
  const { customerTitle, customerIsPublic, type } = asset;
  return { ...assetJson(asset), customerTitle, customerIsPublic, assetProfileName: type };
}
