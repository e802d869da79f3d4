import { Module } from '@nestjs/common';
import { EntitiesModule } from '@thornbill/entities';
import { LiveFeed } from '@thornbill/telemetry';
import { AccessGuard } from './auth/access-guard.js';
import { AuthController } from './auth/auth.controller.js';
import { LoginLimiter } from './auth/login-limiter.js';
import { Tokens } from './auth/tokens.js';
import { ClusterController } from './cluster/cluster.controller.js';
import { CoreConsumer } from './core-queue/core-consumer.js';
import { DeadLetterController } from './dead-letters/dead-letter.controller.js';
import { DeviceProfileController } from './device-profiles/device-profile.controller.js';
import { DeviceController } from './devices/device.controller.js';
import { EventController } from './events/event.controller.js';
import { ExportController } from './export/export.controller.js';
import { QueueRetirement } from './queues/queue-retirement.js';
import { QueueController } from './queues/queue.controller.js';
import { ErrorFilter } from './rest/error-filters.js';
import { RestApi } from './rest/rest-api.js';
import { RuleChainController } from './rule-chains/rule-chain.controller.js';
import { AttributeController } from './telemetry/attribute.controller.js';
import { AttributeService } from './telemetry/attribute.service.js';
import { DataAccess } from './telemetry/data-access.js';
import { TimeSeriesController } from './telemetry/time-series.controller.js';
import { TimeSeriesService } from './telemetry/time-series.service.js';
import { TenantProfileController } from './tenant-profiles/tenant-profile.controller.js';
import { TenantController } from './tenants/tenant.controller.js';
import { TransportApiServer } from './transport-api/transport-api-server.js';
import { TransportApiController } from './transport-api/transport-api.controller.js';
import { UsageConsumer } from './usage/usage-consumer.js';
import { UsageWatch } from './usage/usage-watch.js';
import { UsageController } from './usage/usage.controller.js';
import { UserController } from './users/user.controller.js';

@Module({
  imports: [EntitiesModule],
  controllers: [
    AttributeController,
    AuthController,
    ClusterController,
    DeadLetterController,
    DeviceController,
    DeviceProfileController,
    EventController,
    ExportController,
    QueueController,
    RuleChainController,
    TenantController,
    TenantProfileController,
    TimeSeriesController,
    TransportApiController,
    UsageController,
    UserController,
  ],
  providers: [
    AccessGuard,
    AttributeService,
    CoreConsumer,
    DataAccess,
    ErrorFilter,
    LiveFeed,
    LoginLimiter,
    QueueRetirement,
    RestApi,
    TimeSeriesService,
    Tokens,
    TransportApiServer,
    UsageConsumer,
    UsageWatch,
  ],
})
export class CoreModule {}
