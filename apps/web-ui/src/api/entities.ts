import type { Answer, ItemOf, Params } from './operations.js';

export type EntityType = Params<'get', '/api/events/{entityType}/{entityId}'>['entityType'];

export interface EntityRef {
  entityType: EntityType;
  id: string;
}

export type Alarm = Answer<'get', '/api/alarm/info/{alarmId}'>;
export type Asset = Answer<'get', '/api/asset/info/{assetId}'>;
export type Customer = Answer<'get', '/api/customer/{customerId}'>;
export type Dashboard = Answer<'get', '/api/dashboard/{dashboardId}'>;
export type Device = Answer<'get', '/api/device/info/{deviceId}'>;
export type Endpoints = Answer<'get', '/api/system/connectivity'>;
export type EntityView = Answer<'get', '/api/entityView/info/{entityViewId}'>;
export type OtaPackage = ItemOf<'/api/otaPackages'>;
export type Resource = ItemOf<'/api/images'>;
export type RuleChain = Answer<'get', '/api/ruleChain/{ruleChainId}'>;
export type User = Answer<'get', '/api/auth/user'>;
export type Authority = User['authority'];
export type Severity = Alarm['severity'];

export const SEVERITIES = [
  'CRITICAL',
  'MAJOR',
  'MINOR',
  'WARNING',
  'INDETERMINATE',
] as const satisfies Severity[];

/** The API's spelling of "nobody", as the customer of an unassigned device. */
export const NULL_ID = '13814000-1dd2-11b2-8080-808080808080';

export function idOrNull(reference: { id: string } | null | undefined): string | null {
  return !reference || reference.id === NULL_ID ? null : reference.id;
}

/** For the paths that begin `{entityType}/{entityId}`. */
export function pathOf({ entityType, id }: EntityRef): {
  entityType: EntityType;
  entityId: string;
} {
  return { entityType, entityId: id };
}
