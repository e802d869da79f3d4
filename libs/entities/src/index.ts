export type { AlarmComment } from './alarms/alarm-comment.js';
export * from './alarms/alarm-lists.js';
export * from './alarms/alarm-comment.service.js';
export * from './audit/audit-log.js';
export * from './dashboards/dashboard.service.js';
export * from './devices/device-transfer.js';
export * from './alarms/alarm.js';
export * from './alarms/alarm.service.js';
export * from './asset-profiles/asset-profile.js';
export * from './asset-profiles/asset-profile.service.js';
export * from './assets/asset.js';
export * from './assets/asset.service.js';
export * from './audit/action.js';
export * from './audit/actions.js';
export * from './common/entity-json.js';
export * from './common/lookups.js';
export * from './customers/customer.js';
export * from './customers/customer.service.js';
export * from './dashboards/dashboard.js';
export * from './profiles/profile.js';
export * from './profiles/profiled-service.js';
export * from './relations/relation.js';
export * from './relations/relation-walk.js';
export * from './relations/relation.service.js';
export * from './rule-messages/rule-messages.js';
export type { Operation } from './common/access.js';
export type { Contact } from './common/contact.js';
export * from './common/errors.js';
export { containsPattern, mapPage, type Page, type PageLink } from './common/paging.js';
export {
  type Actor,
  homeTenantOf,
  type Scope,
  systemScope,
  tenantIdOf,
  tenantScope,
} from './common/scope.js';
export type { Document, Entity } from './common/table.js';
export * from './dead-letters/dead-letter-writer.js';
export * from './dead-letters/dead-letter.service.js';
export * from './dead-letters/resumption.js';
export * from './device-profiles/device-profile.js';
export * from './device-profiles/device-profile.service.js';
export { CREDENTIALS_TYPES, type DeviceCredentials } from './devices/device-credentials.js';
export * from './devices/device.js';
export * from './devices/device.service.js';
export * from './entities-schema.js';
export * from './entities.module.js';
export * from './entity-directory.js';
export * from './events/event-recorder.js';
export * from './events/event.js';
export * from './events/event.service.js';
export * from './installation/installation.js';
export { SecretKey, secretKeyFile } from './installation/secret-key.js';
export * from './queries/alarm-query.service.js';
export * from './queries/entity-query.service.js';
export { NUMERIC_OPERATORS, STRING_TESTS } from './queries/predicates.js';
export * from './queries/query.js';
export * from './queues/queue.js';
export type { QueueStats } from './queues/queue-stats.js';
export * from './queues/queue-stats.service.js';
export { QueueService } from './queues/queue.service.js';
export type {
  DebugSettings,
  RuleChain,
  RuleChainDefinition,
  RuleNodeDefinition,
} from './rule-chains/rule-chain.js';
export * from './rule-chains/rule-chain.service.js';
export type { TenantProfile } from './tenant-profiles/tenant-profile.js';
export * from './tenant-profiles/tenant-profile.service.js';
export type { RuleGraph, RuleNodeDraft } from './rule-chains/rule-graph.js';
export type { Tenant } from './tenants/tenant.js';
export * from './tenants/tenant.service.js';
export * from './usage/usage-state.js';
export * from './usage/usage-state.service.js';
export * from './usage/usage.service.js';
export * from './users/account.service.js';
export { AUTHORITIES, type Authority, type User, userScope } from './users/user.js';
export * from './users/user.service.js';
export * from './users/account-links.js';
export * from './users/login-sessions.js';
export * from './api-keys/api-key.service.js';
export * from './admin-settings/admin-settings.js';
export type { ApiKey } from './api-keys/api-key.js';
export { recoverAccount } from './users/credentials.js';
export { PASSWORD_POLICY } from './users/passwords.js';
export * from './rule-chains/node-types.js';
export * from './claiming/claims.js';
export * from './device-tasks/device-tasks.js';
export * from './gateways/gateway-children.js';
export * from './ota/ota-package.service.js';
export * from './provisioning/provisioning.js';
export * from './rpc/rpc-records.js';
export * from './ota/checksums.js';
export * from './ota/ota-package.js';
export * from './rpc/rpc-record.js';
export { transportProfileOf } from './device-profiles/transport-profile.js';
export * from './devices/cached-devices.js';
export * from './device-profiles/alarm-rules.js';
export * from './device-profiles/profile-rules.js';
export * from './device-profiles/thing-model.js';
export { NO_CONTACT } from './common/contact.js';
