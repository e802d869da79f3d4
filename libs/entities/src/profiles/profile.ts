import type { Uuid } from '@thornbill/model';
import type { MaybeDefault } from '../common/defaults.js';
import type { Document, TenantEntity } from '../common/table.js';

/** What device profiles and asset profiles share. */
export interface Profile extends TenantEntity, MaybeDefault {
  readonly name: string;
  readonly description: string | null;
  readonly image: string | null;
  readonly defaultRuleChainId: Uuid | null;
  readonly defaultDashboardId: Uuid | null;
  readonly defaultQueueName: string | null;
}

export const PROFILE_COLUMNS = {
  tenantId: 'uuid',
  name: 'text',
  description: 'text',
  image: 'text',
  isDefault: 'boolean',
  defaultRuleChainId: 'uuid',
  defaultDashboardId: 'uuid',
  defaultQueueName: 'text',
} as const;

export const PROFILE_REFERENCES = {
  tenantId: 'TENANT',
  defaultRuleChainId: 'RULE_CHAIN',
  defaultDashboardId: 'DASHBOARD',
} as const;

/** What devices and assets share. */
export interface Profiled extends TenantEntity {
  readonly customerId: Uuid | null;
  readonly name: string;
  /** The name of its profile. */
  readonly type: string;
  readonly label: string | null;
  readonly additionalInfo: Document | null;
}

export const PROFILED_COLUMNS = {
  tenantId: 'uuid',
  customerId: 'uuid',
  name: 'text',
  type: 'text',
  label: 'text',
  additionalInfo: 'json',
} as const;

export const PROFILED_LISTING = {
  nameProperty: 'name',
  queryFields: ['type', 'label', 'additionalInfo'],
  searched: ['name', 'label'],
  searchColumn: 'search_text',
  shortTexts: ['label'],
  sortExpressions: {
    customerTitle: '(SELECT title FROM customer WHERE id = "listed".customer_id)',
  },
};
