import { Module } from '@nestjs/common';
import { ActorsModule } from '@thornbill/actors';
import { EntitiesModule } from '@thornbill/entities';
import { LiveFeed } from '@thornbill/telemetry';
import { WebFilesModule } from '@thornbill/web-files';
import { AccessGuard } from './auth/access-guard.js';
import { LoginLimiter } from './auth/login-limiter.js';
import { Tokens } from './auth/tokens.js';
import { ClaimController } from './claiming/claim.controller.js';
import { ClusterQueues } from './cluster/cluster-queues.js';
import { ClusterController } from './cluster/cluster.controller.js';
import { CoreConsumer } from './core-queue/core-consumer.js';
import { DeadLetterController } from './dead-letters/dead-letter.controller.js';
import { DeviceActors } from './device-actors/device-actors.js';
import { DeviceProfileController } from './device-profiles/device-profile.controller.js';
import { DeviceStates } from './device-state/device-states.js';
import { Uptime } from './device-state/uptime.js';
import { StateStore } from './device-state/state-store.js';
import { DeviceController } from './devices/device.controller.js';
import { EventController } from './events/event.controller.js';
import { ExportController } from './export/export.controller.js';
import { OtaPackageController } from './ota/ota-package.controller.js';
import { OtaRollout } from './ota/ota-rollout.js';
import { ImportController } from './import/import.controller.js';
import { ImportService } from './import/import.service.js';
import { AlarmResults } from './queries/query-results.js';
import { QueryController } from './queries/query.controller.js';
import { LargeBodies } from './rest/large-bodies.js';
import { RequestLimits } from './rest/request-limits.js';
import { SocketServer } from './websocket/socket-server.js';
import { SocketServices } from './websocket/socket-services.js';
import { QueueRetirement } from './queues/queue-retirement.js';
import { ReplayRounds } from './queues/replay-rounds.js';
import { QueueStatsController } from './queues/queue-stats.controller.js';
import { QueueController } from './queues/queue.controller.js';
import { ErrorFilter } from './rest/error-filters.js';
import { RestApi } from './rest/rest-api.js';
import { AwaitedOutcomes } from './rpc/awaited-outcomes.js';
import { RestCalls } from './rpc/rest-calls.js';
import { RpcController } from './rpc/rpc.controller.js';
import { ComponentController } from './rule-chains/component.controller.js';
import { EngineCallController } from './rule-chains/engine-call.controller.js';
import { EngineCalls } from './rule-chains/engine-calls.js';
import { ScriptController } from './rule-chains/script.controller.js';
import { TransferController } from './rule-chains/transfer.controller.js';
import { RuleChainController } from './rule-chains/rule-chain.controller.js';
import { AttributeController } from './telemetry/attribute.controller.js';
import { AttributeService } from './telemetry/attribute.service.js';
import { DataAccess } from './telemetry/data-access.js';
import { TimeSeriesController } from './telemetry/time-series.controller.js';
import { TimeSeriesService } from './telemetry/time-series.service.js';
import { TenantProfileController } from './tenant-profiles/tenant-profile.controller.js';
import { TenantController } from './tenants/tenant.controller.js';
import { DeviceCallsController } from './transport-api/device-calls.controller.js';
import { TransportApiServer } from './transport-api/transport-api-server.js';
import { TransportApiController } from './transport-api/transport-api.controller.js';
import { UsageConsumer } from './usage/usage-consumer.js';
import { UsageWatch } from './usage/usage-watch.js';
import { UsageController } from './usage/usage.controller.js';
import { CustomerController } from './customers/customer.controller.js';
import { RelationController } from './relations/relation.controller.js';
import { DeviceOwnershipController } from './devices/device-ownership.controller.js';
import { AssetOwnershipController } from './assets/asset-ownership.controller.js';
import { AssetController } from './assets/asset.controller.js';
import { AssetProfileController } from './asset-profiles/asset-profile.controller.js';
import { AlarmController } from './alarms/alarm.controller.js';
import { AlarmListController } from './alarms/alarm-list.controller.js';
import { AlarmCommentController } from './alarms/alarm-comment.controller.js';
import { DashboardController } from './dashboards/dashboard.controller.js';
import { DashboardListController } from './dashboards/dashboard-list.controller.js';
import { AuditController } from './audit/audit.controller.js';
import { StorageUpkeep } from './storage/storage-upkeep.js';
import { TombstoneRetention } from './storage/tombstone-retention.js';
import { StorageController } from './storage/storage.controller.js';
import { Branding } from './system/branding.js';
import { Connectivity } from './system/connectivity.js';
import { SystemController } from './system/system.controller.js';
import { TenantDeletions } from './tenants/tenant-deletions.js';
import { AuthController } from './auth/auth.controller.js';
import { PasswordLinkController } from './auth/password-link.controller.js';
import { UserController } from './users/user.controller.js';
import { UserAccessController } from './users/user-access.controller.js';
import { ApiKeyController } from './api-keys/api-key.controller.js';
import { AdminSettingsController } from './admin-settings/admin-settings.controller.js';
import { AccountMail } from './mail/account-mail.js';

@Module({
  imports: [ActorsModule, EntitiesModule, WebFilesModule],
  controllers: [
    AdminSettingsController,
    ApiKeyController,
    UserAccessController,
    UserController,
    PasswordLinkController,
    AuthController,
    SystemController,
    AuditController,
    DashboardListController,
    DashboardController,
    AlarmCommentController,
    AlarmController,
    AlarmListController,
    AssetController,
    AssetOwnershipController,
    AssetProfileController,
    AttributeController,
    ClaimController,
    ClusterController,
    CustomerController,
    DeadLetterController,
    DeviceCallsController,
    DeviceController,
    DeviceOwnershipController,
    DeviceProfileController,
    EventController,
    ExportController,
    OtaPackageController,
    ImportController,
    QueryController,
    QueueController,
    QueueStatsController,
    RelationController,
    RpcController,
    ComponentController,
    EngineCallController,
    RuleChainController,
    ScriptController,
    StorageController,
    TransferController,
    TenantController,
    TenantProfileController,
    TimeSeriesController,
    TransportApiController,
    UsageController,
  ],
  providers: [
    AccessGuard,
    AccountMail,
    AttributeService,
    ClusterQueues,
    Branding,
    Connectivity,
    CoreConsumer,
    DataAccess,
    DeviceActors,
    DeviceStates,
    Uptime,
    ErrorFilter,
    AlarmResults,
    ImportService,
    LargeBodies,
    RequestLimits,
    SocketServer,
    SocketServices,
    LiveFeed,
    LoginLimiter,
    OtaRollout,
    QueueRetirement,
    ReplayRounds,
    TombstoneRetention,
    RestApi,
    RestCalls,
    AwaitedOutcomes,
    EngineCalls,
    StateStore,
    StorageUpkeep,
    TenantDeletions,
    TimeSeriesService,
    Tokens,
    TransportApiServer,
    UsageConsumer,
    UsageWatch,
  ],
})
export class CoreModule {}
