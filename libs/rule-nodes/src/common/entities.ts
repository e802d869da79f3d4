import type { Type } from '@nestjs/common';
import { Database, type Sql, type Transaction } from '@thornbill/database';
import {
  type Document,
  EntityDirectory,
  NotFoundError,
  RelationService,
  RuleMessages,
  type Scope,
  type Walk,
  farEnd,
} from '@thornbill/entities';
import {
  deriveId,
  type EntityId,
  type EntityType,
  type Metadata,
  type RuleMessage,
  stepIdOf,
  type Uuid,
  type Value,
} from '@thornbill/model';
import type { NodeContext } from '@thornbill/rule-engine';
import { Settings } from '@thornbill/runtime';
import {
  type AttributeName,
  AttributeStore,
  type Point,
  type StampedValue,
  TimeSeriesStore,
  type View,
  wholeView,
} from '@thornbill/telemetry';
import { Slots } from './slots.js';

/** Leaves connections for the journal, logins and REST, however many messages wait at nodes. */
const RESERVED_CONNECTIONS = 2;

const slotsByDatabase = new WeakMap<Database, Slots>();

/** A node's way to stored things: only those of its tenant, and waiting out an outage. */
export class Entities {
  readonly tenant: EntityId;
  private readonly database: Database;
  private readonly attributeStore: AttributeStore;
  private readonly slots: Slots;

  constructor(private readonly context: NodeContext) {
    this.tenant = { entityType: 'TENANT', id: context.tenantId };
    this.database = context.use(Database);
    this.attributeStore = context.use(AttributeStore);
    const { THORNBILL_DATABASE_POOL_SIZE: poolSize } = context.use(Settings);
    this.slots =
      slotsByDatabase.get(this.database) ?? new Slots(Math.max(1, poolSize - RESERVED_CONNECTIONS));
    slotsByDatabase.set(this.database, this.slots);
  }

  call<Service, Result>(
    service: Type<Service>,
    work: (service: Service, scope: Scope) => Promise<Result>,
  ): Promise<Result> {
    return this.query(() => work(this.context.use(service), this.context.scope));
  }

  json(entity: EntityId): Promise<Document> {
    return this.call(EntityDirectory, (directory, scope) => directory.json(scope, entity));
  }

  async named(entityType: EntityType, name: string): Promise<EntityId | undefined> {
    if (entityType === 'TENANT') return this.tenant;
    return this.call(EntityDirectory, (directory, scope) =>
      directory.named(scope, entityType, name),
    );
  }

  async getNamed(entityType: EntityType, name: string): Promise<EntityId> {
    const entity = await this.named(entityType, name);
    if (entity === undefined) throw new NotFoundError(`No ${entityType} is named "${name}"`);
    return entity;
  }

  async customerIdOf(entity: EntityId): Promise<Uuid | null> {
    const summary = await this.call(EntityDirectory, (directory, scope) =>
      directory.authorize(scope, entity, 'read'),
    );
    return summary.customerId;
  }

  async customerOf(entity: EntityId): Promise<EntityId> {
    const id = await this.customerIdOf(entity);
    if (id === null) throw new NotFoundError('The originator is not assigned to a customer');
    return { entityType: 'CUSTOMER', id };
  }

  /** The nearest first. */
  async related(walk: Walk): Promise<EntityId[]> {
    const relations = await this.call(RelationService, (service, scope) =>
      service.walk(scope, walk),
    );
    return relations.map((relation) => farEnd(relation, walk.direction));
  }

  attributes(entityId: Uuid, names: readonly AttributeName[]): Promise<(Value | undefined)[]> {
    return this.attributeStore.read({ tenantId: this.tenant.id, entityId }, names);
  }

  stampedAttribute(entityId: Uuid, name: AttributeName): Promise<StampedValue | undefined> {
    return this.attributeStore.readStamped({ tenantId: this.tenant.id, entityId }, name);
  }

  /** Undefined unless all are in memory. */
  peekAttributes(
    entityId: Uuid,
    names: readonly AttributeName[],
  ): (Value | undefined)[] | undefined {
    return this.attributeStore.peek({ tenantId: this.tenant.id, entityId }, names);
  }

  serverAttributes(entityId: Uuid, keys: readonly string[]): Promise<(Value | undefined)[]> {
    return this.attributes(
      entityId,
      keys.map((key) => ({ scope: 'SERVER_SCOPE', key })),
    );
  }

  async latest(entityId: Uuid, keys: readonly string[]): Promise<Map<string, Point>> {
    return keys.length === 0
      ? new Map()
      : this.series(entityId, (store, view) => store.latest(view, keys));
  }

  series<Result>(
    entityId: Uuid,
    read: (store: TimeSeriesStore, view: View) => Promise<Result>,
  ): Promise<Result> {
    const [store, view] = [
      this.context.use(TimeSeriesStore),
      wholeView({ tenantId: this.tenant.id, entityId }),
    ];
    return this.slots.run(this.tenant.id, () => this.database.retrying(() => read(store, view)));
  }

  /** Tells an originator's own chain what this node did about `cause`. */
  async announce(
    cause: RuleMessage,
    type: string,
    data: string,
    {
      originator = cause.originator,
      metadata = {},
      transaction,
    }: { originator?: EntityId; metadata?: Metadata; transaction?: Transaction } = {},
  ): Promise<void> {
    const { tenantId, nodeId } = this.context;
    const id = deriveId(stepIdOf(cause), nodeId, type);
    const draft = {
      id,
      tenantId,
      originator,
      type,
      data,
      receivedUs: cause.receivedUs,
      fieldIds: cause.fieldIds,
      metadata: { ruleNodeId: nodeId, ...metadata },
    };
    const messages = this.context.use(RuleMessages);
    await (transaction
      ? messages.sendIn(transaction, draft)
      : this.database.retryDuringOutage(() => messages.send(draft)));
  }

  query<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    const { database } = this;
    return this.slots.run(this.tenant.id, () => database.retryDuringOutage(() => work(database)));
  }
}
