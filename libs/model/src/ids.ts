import { hash } from 'node:crypto';

// prettier-ignore
export const ENTITY_TYPES = [
  'TENANT', 'CUSTOMER', 'USER', 'DASHBOARD', 'ASSET', 'DEVICE', 'ALARM', 'RULE_CHAIN', 'RULE_NODE',
  'ENTITY_VIEW', 'WIDGETS_BUNDLE', 'WIDGET_TYPE', 'TENANT_PROFILE', 'DEVICE_PROFILE',
  'ASSET_PROFILE', 'API_USAGE_STATE', 'TB_RESOURCE', 'OTA_PACKAGE', 'EDGE', 'RPC', 'QUEUE',
  'QUEUE_STATS', 'CALCULATED_FIELD', 'API_KEY', 'JOB', 'ADMIN_SETTINGS', 'AI_MODEL',
  'OAUTH2_CLIENT', 'DOMAIN', 'MOBILE_APP', 'MOBILE_APP_BUNDLE', 'NOTIFICATION',
  'NOTIFICATION_TARGET', 'NOTIFICATION_TEMPLATE', 'NOTIFICATION_REQUEST', 'NOTIFICATION_RULE',
  'NOTIFICATION_MUTE',
] as const;

export type EntityType = (typeof ENTITY_TYPES)[number];

/** In lower case, with hyphens. */
export type Uuid = string;

export interface EntityId<Type extends EntityType = EntityType> {
  readonly entityType: Type;
  readonly id: Uuid;
}

/** ThingsBoard's "no entity": the customer of what is unassigned, the tenant of what is the system's. */
export const NULL_ID: Uuid = '13814000-1dd2-11b2-8080-808080808080';

/** Where paging by id starts. `NULL_ID` will not do: many ids sort below it. */
export const BEFORE_ALL_IDS: Uuid = '00000000-0000-0000-0000-000000000000';

const UUID = /^[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}$/;
const entityTypes: ReadonlySet<string> = new Set(ENTITY_TYPES);

export function isUuid(text: string): boolean {
  return UUID.test(text);
}

export function isEntityType(text: string): text is EntityType {
  return entityTypes.has(text);
}

/** The same parts always give the same id, so that a replay finds what its first delivery made. */
export function deriveId(...parts: readonly (string | number)[]): Uuid {
  const hex = hash('sha256', parts.join('\0'));
  const [version, variant] = [`8${hex.slice(13, 16)}`, `8${hex.slice(17, 20)}`];
  return [hex.slice(0, 8), hex.slice(8, 12), version, variant, hex.slice(20, 32)].join('-');
}
