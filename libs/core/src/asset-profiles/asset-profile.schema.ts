import { apiJson, type AssetProfile, assetProfileKind } from '@thornbill/entities';
import { z } from 'zod';
import {
  flag,
  name,
  noReference,
  reference,
  tenantEntityFields,
  text,
  without,
} from '../rest/schemas.js';

const fields = z.object({
  ...tenantEntityFields,
  name,
  description: text,
  image: text,
  default: flag,
  defaultRuleChainId: reference,
  defaultDashboardId: reference,
  defaultQueueName: text.transform((queueName) => queueName || null),
  defaultEdgeRuleChainId: noReference,
});

export const profileSchema = fields.transform((body) => ({
  ...without('default', 'tenantId', 'defaultEdgeRuleChainId')(body),
  isDefault: body.default,
}));

export const infoSchema = fields.pick({
  id: true,
  tenantId: true,
  name: true,
  image: true,
  defaultDashboardId: true,
});

export type ProfileJson = z.input<typeof profileSchema>;
export type InfoJson = z.input<typeof infoSchema>;

export function profileJson(profile: AssetProfile): ProfileJson {
  return apiJson(assetProfileKind, profile);
}

export function infoJson(profile: AssetProfile): InfoJson {
  const { id, tenantId, name, image, defaultDashboardId } = profileJson(profile);
  return { id, tenantId, name, image, defaultDashboardId };
}
