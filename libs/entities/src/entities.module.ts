import { Global, Module } from '@nestjs/common';
import { Database, DatabaseModule } from '@thornbill/database';
import { EntityStateModule } from '@thornbill/entity-state';
import { Settings } from '@thornbill/runtime';
import { Retention, TelemetryModule, telemetrySchema } from '@thornbill/telemetry';
import { AlarmService } from './alarms/alarm.service.js';
import { AssetProfileService } from './asset-profiles/asset-profile.service.js';
import { AssetService } from './assets/asset.service.js';
import { Actions } from './audit/actions.js';
import { Claims } from './claiming/claims.js';
import { Lookups } from './common/lookups.js';
import { Quotas } from './common/quotas.js';
import { CustomerService } from './customers/customer.service.js';
import { DeviceTasks } from './device-tasks/device-tasks.js';
import { GatewayChildren } from './gateways/gateway-children.js';
import { OtaPackageService } from './ota/ota-package.service.js';
import { Provisioning } from './provisioning/provisioning.js';
import { RelationService } from './relations/relation.service.js';
import { EntityRetention } from './retention/entity-retention.js';
import { RpcRecords } from './rpc/rpc-records.js';
import { RuleMessages } from './rule-messages/rule-messages.js';
import { AlarmLists } from './alarms/alarm-lists.js';
import { AlarmCommentService } from './alarms/alarm-comment.service.js';
import { AuditLog } from './audit/audit-log.js';
import { DashboardService } from './dashboards/dashboard.service.js';
import { DeviceTransfer } from './devices/device-transfer.js';
import { AccountLinks } from './users/account-links.js';
import { LoginSessions } from './users/login-sessions.js';
import { ApiKeyService } from './api-keys/api-key.service.js';
import { AdminSettings } from './admin-settings/admin-settings.js';
import { Changes } from './common/changes.js';
import { Persistence } from './common/entity-service.js';
import { DeadLetterExpiry } from './dead-letters/dead-letter-expiry.js';
import { DeadLetterSlices } from './dead-letters/dead-letter-slices.js';
import { DeadLetterTotals } from './dead-letters/dead-letter-totals.js';
import { DeadLetterService } from './dead-letters/dead-letter.service.js';
import { ProfileRules } from './device-profiles/profile-rules.js';
import { DeviceProfileService } from './device-profiles/device-profile.service.js';
import { CachedDevices } from './devices/cached-devices.js';
import { DeviceService } from './devices/device.service.js';
import { entitiesSchema } from './entities-schema.js';
import { EntityDirectory } from './entity-directory.js';
import { EventRecorder } from './events/event-recorder.js';
import { EventService } from './events/event.service.js';
import { Installation } from './installation/installation.js';
import { loadSecretKey, SecretKey } from './installation/secret-key.js';
import { AlarmQueryService } from './queries/alarm-query.service.js';
import { EntityQueryService } from './queries/entity-query.service.js';
import { FilterResolver } from './queries/filter-resolver.js';
import { SearchRunner } from './queries/search-runner.js';
import { QueueStatsService } from './queues/queue-stats.service.js';
import { QueueService } from './queues/queue.service.js';
import { RuleChainService } from './rule-chains/rule-chain.service.js';
import { TenantProfileService } from './tenant-profiles/tenant-profile.service.js';
import { TenantService } from './tenants/tenant.service.js';
import { UsageStateService } from './usage/usage-state.service.js';
import { UsageService } from './usage/usage.service.js';
import { AccountService } from './users/account.service.js';
import { UserService } from './users/user.service.js';

const services = [
  AccountService,
  AccountLinks,
  AdminSettings,
  ApiKeyService,
  LoginSessions,
  Actions,
  AlarmCommentService,
  AlarmLists,
  AlarmService,
  AssetProfileService,
  AssetService,
  AuditLog,
  CachedDevices,
  Claims,
  CustomerService,
  DashboardService,
  DeadLetterExpiry,
  DeadLetterService,
  DeadLetterSlices,
  DeadLetterTotals,
  DeviceProfileService,
  ProfileRules,
  DeviceService,
  DeviceTasks,
  DeviceTransfer,
  EntityDirectory,
  EntityQueryService,
  AlarmQueryService,
  FilterResolver,
  SearchRunner,
  EventRecorder,
  EventService,
  Installation,
  GatewayChildren,
  Lookups,
  OtaPackageService,
  Provisioning,
  QueueService,
  QueueStatsService,
  Quotas,
  RelationService,
  RpcRecords,
  RuleChainService,
  RuleMessages,
  TenantProfileService,
  TenantService,
  UsageService,
  UsageStateService,
  UserService,
];

@Global()
@Module({
  imports: [
    DatabaseModule.with([telemetrySchema, entitiesSchema]),
    TelemetryModule,
    EntityStateModule,
  ],
  providers: [
    { provide: SecretKey, useFactory: loadSecretKey, inject: [Settings, Database] },
    { provide: Retention, useClass: EntityRetention },
    Changes,
    Persistence,
    ...services,
  ],
  exports: [Retention, SecretKey, ...services],
})
export class EntitiesModule {}
