// The deployment that global-setup.mjs started: a monolith or a cluster, and no test may care which.
import { RestClient } from '@thornbill/bench/client';
import type { Endpoints } from '@thornbill/tools';
import { TenantAdmin } from './tenant.js';

export { RestClient } from '@thornbill/bench/client';
export { eventually } from '@thornbill/runtime/testing/waiting';
export * from './tenant.js';
export * from './users.js';

export const platform: Endpoints & { sysadminToken: string } = JSON.parse(
  process.env.THORNBILL_E2E,
);

export const sysadmin = new RestClient(platform.restUrl, platform.sysadminToken);

export const newTenant = (fields = {}) => TenantAdmin.create(sysadmin, fields);
