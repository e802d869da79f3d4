import { Injectable } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { type ActorRef, ActorSystem } from '@thornbill/actors';
import { Database } from '@thornbill/database';
import { systemScope, tenantScope, TenantService, UsageStateService } from '@thornbill/entities';
import type { EntityChanged } from '@thornbill/messages';
import { NULL_ID, type Uuid } from '@thornbill/model';
import { type LifecycleEvent, ofLifecycle, Triggers } from '@thornbill/notifications';
import { ServiceBus, UsageCounter } from '@thornbill/queue';
import { EventRecorder, RuleChainService } from '@thornbill/rules';
import { Jobs, Lifecycle, Logger, Metrics, Self } from '@thornbill/runtime';
import { AppActor } from './actors/app-actor.js';
import type { EngineServices, TenantDefinition } from './actors/engine-services.js';
import type { AppMail, NodeStats } from './actors/mail.js';
import { StatsActor } from './actors/stats-actor.js';
import { NodeCatalogue } from './nodes/node-catalogue.js';
import { QueueFollower } from './queue-follower.js';
import { Requeue } from './requeue.js';

/** Unless the tenant profile sets one. No chain that ends by itself runs this many for one message. */
const MAX_NODE_EXECUTIONS = 10_000;
const STATS_PERIOD_MS = 15_000;

/** Starts the actors and the consumers, and tells them what changes in the database. */
@Injectable()
export class RuleEngine {
  private app: ActorRef<AppMail> | undefined;
  private stats: ActorRef<NodeStats> | undefined;
  private isStopping = false;

  constructor(
    private readonly actors: ActorSystem,
    private readonly catalogue: NodeCatalogue,
    private readonly queues: QueueFollower,
    private readonly requeue: Requeue,
    private readonly events: EventRecorder,
    private readonly triggers: Triggers,
    private readonly database: Database,
    private readonly tenants: TenantService,
    private readonly chains: RuleChainService,
    private readonly usage: UsageCounter,
    private readonly usageStates: UsageStateService,
    private readonly modules: ModuleRef,
    private readonly self: Self,
    private readonly metrics: Metrics,
    private readonly logger: Logger,
    bus: ServiceBus,
    lifecycle: Lifecycle,
    jobs: Jobs,
  ) {
    lifecycle.add('consumers', { start: () => this.start() });
    // Only once the consumers have drained.
    lifecycle.add('membership', { stop: () => this.stop() });
    jobs.add({
      name: 'rule node statistics',
      periodMs: STATS_PERIOD_MS,
      scope: 'process',
      run: () => this.app?.tellFirst({ kind: 'reportStats' }),
    });
    bus.on('entityChanged', (change) => this.onChange(change));
    bus.missed.on(() => {
      this.app?.tellFirst({ kind: 'reload' });
      this.refreshQueues();
    });
  }

  private async start(): Promise<void> {
    this.stats = this.actors.spawn(
      'rule engine stats',
      'app',
      () => new StatsActor(this.metrics, this.events),
    );
    const { tenantId: onlyTenant } = this.self;
    const services: EngineServices = {
      catalogue: this.catalogue,
      stats: this.stats,
      usage: this.usage,
      serviceId: this.self.serviceId,
      requeue: this.requeue,
      events: this.events,
      announce: (event) => this.announce(event),
      use: (service) => this.modules.get(service, { strict: false }),
      tenantIds: async () =>
        onlyTenant
          ? [onlyTenant]
          : this.database.retryDuringOutage(() => this.selfStartingTenants()),
      loadTenant: (tenantId) => this.database.retryDuringOutage(() => this.loadTenant(tenantId)),
    };
    this.app = this.actors.spawn('rule engine', 'app', (self) => new AppActor(self, services));
    await this.queues.refresh(this.app);
  }

  private async stop(): Promise<void> {
    this.isStopping = true;
    await this.app?.stop();
    await this.stats?.stop();
    this.app = undefined;
  }

  private announce(event: LifecycleEvent): void {
    // That a process stops is no news about a chain.
    if (this.isStopping) return;
    this.database
      .retrying(() => this.triggers.fire(ofLifecycle(event)))
      .catch((err: unknown) => this.logger.warn({ err }, 'A notification rule could not be fired'));
  }

  /** A node without an input makes messages by itself. Other tenants start with their first message. */
  private selfStartingTenants(): Promise<Uuid[]> {
    return this.chains.tenantsWithNodes(
      systemScope('rule engine'),
      this.catalogue.typesWithoutInput(),
    );
  }

  private async loadTenant(tenantId: Uuid): Promise<TenantDefinition | null> {
    const scope = tenantScope(tenantId);
    const chains = await this.chains.definitions(scope);
    const tenant = await this.tenants.forTransport(scope);
    if (chains === null || tenant === null) return null;
    const limits = await this.tenants.limits(scope);
    return {
      chains,
      queues: tenant.queues,
      castNumericStrings: tenant.castNumericStrings,
      defaultTtlSeconds: await this.tenants.defaultTtlSeconds(scope, limits),
      maxNodeExecutions: limits.maxRuleNodeExecutionsPerMessage || MAX_NODE_EXECUTIONS,
      disabledFeatures: await this.usageStates.disabledFeatures(tenantId),
    };
  }

  private onChange({ tenantId, entityId }: EntityChanged): void {
    switch (entityId.entityType) {
      case 'TENANT':
        this.refreshQueues();
        return this.reload(entityId.id);
      case 'RULE_CHAIN':
        return this.reload(tenantId);
      case 'QUEUE':
        this.refreshQueues();
        return tenantId === NULL_ID
          ? this.app?.tellFirst({ kind: 'reload' })
          : this.reload(tenantId);
      case 'TENANT_PROFILE':
        this.refreshQueues();
        return this.app?.tellFirst({ kind: 'reload' });
      default:
    }
  }

  private reload(tenantId: Uuid): void {
    if ((this.self.tenantId ?? tenantId) === tenantId)
      this.app?.tellFirst({ kind: 'reload', tenantId });
  }

  private refreshQueues(): void {
    if (this.app === undefined) return;
    this.queues
      .refresh(this.app)
      .catch((err: unknown) => this.logger.error({ err }, 'The queues could not be read'));
  }
}
