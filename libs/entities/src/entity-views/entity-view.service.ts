import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { ATTRIBUTE_SCOPES, BadFieldsError, type Uuid } from '@thornbill/model';
import { nextReceiveTimeUs } from '@thornbill/runtime';
import {
  admitFromNow,
  type AttributeName,
  inheritPeriods,
  showsTime,
  Sight,
  type Tell,
  TelemetryWriter,
  TimeSeriesStore,
} from '@thornbill/telemetry';
import { isDeepStrictEqual } from 'node:util';
import type { FindOptionsWhere } from 'typeorm';
import { assetKind } from '../assets/asset.js';
import type { Assignable } from '../common/custody.js';
import type { EntityKind } from '../common/entity-kind.js';
import { EntityReader } from '../common/entity-reader.js';
import { EntityService, Persistence } from '../common/entity-service.js';
import { AccessDeniedError } from '../common/errors.js';
import { advisoryLock } from '../common/locks.js';
import { type NameConflictPolicy, resolveName } from '../common/name-conflicts.js';
import type { Page, PageLink } from '../common/paging.js';
import { homeTenantOf, type Scope } from '../common/scope.js';
import type { Fields, Target } from '../common/table.js';
import {
  type AssignmentOptions,
  assignToCustomer,
  unassignFromCustomer,
} from '../customers/assignment.js';
import { CustomerService } from '../customers/customer.service.js';
import { deviceKind } from '../devices/device.js';
import { type CustomerInfo, getInfo, pageOfInfos } from '../profiles/profiled-infos.js';
import {
  type EntityView,
  entityViewKind,
  listedAttributes,
  viewAsTarget,
  type ViewDefinition,
  windowOf,
} from './entity-view.js';
import { newestPoints } from './newest-points.js';
import { ViewWatch } from './view-watch.js';
import { VIEW_OUTLINES, type ViewOutline } from './view-windows.js';

export type EntityViewDraft = Target & Omit<Fields<EntityView>, 'tenantId'>;

/** Each reading of a source is copied to all of them. */
const MAX_VIEWS_PER_SOURCE = 1000;

const SOURCE_KINDS: Record<ViewDefinition['entityType'], EntityKind<Assignable>> = {
  DEVICE: deviceKind,
  ASSET: assetKind,
};

@Injectable()
export class EntityViewService extends EntityService<EntityView> {
  constructor(
    persistence: Persistence,
    private readonly customers: CustomerService,
    private readonly series: TimeSeriesStore,
    private readonly writer: TelemetryWriter,
    private readonly watch: ViewWatch,
  ) {
    super(entityViewKind, persistence);
  }

  /** A tenant's save renews the view's copies in the same transaction, so that nothing it no longer shows is left. */
  async save(
    scope: Scope,
    draft: EntityViewDraft,
    policy: NameConflictPolicy = {},
  ): Promise<EntityView> {
    const tenantId = homeTenantOf(scope);
    const receivedUs = nextReceiveTimeUs();
    const points =
      scope.kind === 'customer' ? null : await newestPoints(this.series, tenantId, windowOf(draft));
    const { view, tells } = await this.database.transaction(async (transaction) => {
      let before: EntityView | undefined;
      const view = await this.write(transaction, scope, draft, (old) => {
        before = old;
        return this.fieldsOf(transaction, scope, { ...draft, tenantId }, old, policy);
      });
      if (points === null) return { view, tells: [] };
      if (view.entityId !== before?.entityId) await joinSource(transaction, view);
      await this.setCustody(transaction, scope, view, before);
      const target = { ...viewAsTarget(view, scope), receivedUs };
      const tells: Tell[] = [
        await this.writer.replaceLatestIn(transaction, target, points),
        await this.writer.copyAttributesIn(transaction, {
          ...target,
          ...windowOf(view),
          receivedUs: nextReceiveTimeUs(),
          names: attributesOf(view),
          formerNames: attributesOf(before),
        }),
      ];
      return { view, tells };
    });
    this.watch.onSaved(tenantId);
    await Promise.all(tells.map((tell) => tell()));
    return view;
  }

  /** A null `customerId` means the public customer. */
  assign(
    scope: Scope,
    id: Uuid,
    customerId: Uuid | null,
    options?: AssignmentOptions,
  ): Promise<EntityView> {
    return this.database.transaction(async (transaction) => {
      this.attempt(transaction, scope, 'ASSIGNED_TO_CUSTOMER', { id });
      await holdSource(
        transaction,
        scope,
        await this.within(transaction).lock(scope, id, 'update'),
      );
      const { customers } = this;
      const view = await assignToCustomer(
        this,
        customers,
        transaction,
        scope,
        id,
        customerId,
        options,
      );
      await admitFromNow(transaction, id, view.customerId as Uuid);
      return view;
    });
  }

  unassign(scope: Scope, id: Uuid): Promise<EntityView> {
    return unassignFromCustomer(this, this.customers, scope, id);
  }

  pageOfInfos(
    scope: Scope,
    link: PageLink,
    where: FindOptionsWhere<EntityView>,
  ): Promise<Page<EntityView & CustomerInfo>> {
    return pageOfInfos({ entities: this, customers: this.customers }, scope, link, where);
  }

  getInfo(scope: Scope, id: Uuid): Promise<EntityView & CustomerInfo> {
    return getInfo({ entities: this, customers: this.customers }, scope, id);
  }

  /** Of the views that the scope may read, sorted. */
  async types(scope: Scope): Promise<string[]> {
    const rows = await this.database.query<{ type: string }>(
      `SELECT DISTINCT type FROM entity_view
       WHERE tenant_id = $1 AND ($2::uuid IS NULL OR customer_id = $2) ORDER BY 1`,
      [homeTenantOf(scope), scope.kind === 'customer' ? scope.customerId : null],
    );
    return rows.map(({ type }) => type);
  }

  /** The source's views whose bounds hold the time, and whose customer, if any, sees it. */
  async inForce(tenantId: Uuid, sourceId: Uuid, ts: number): Promise<ViewOutline[]> {
    const all = await this.database.query<ViewOutline>(
      `${VIEW_OUTLINES} WHERE entity_id = $1 AND tenant_id = $2 ORDER BY id`,
      [sourceId, tenantId],
    );
    const views = all.filter((view) => showsTime(windowOf(view), ts));
    const assigned = views.flatMap(({ id, customerId }): [Uuid, Uuid][] =>
      customerId === null ? [] : [[id, customerId]],
    );
    const sights = await Sight.readLimited(this.database, new Map(assigned));
    return views.filter(({ id }) => sights.get(id)?.sees(ts) ?? true);
  }

  private async fieldsOf(
    transaction: Transaction,
    scope: Scope,
    draft: Fields<EntityView>,
    old: EntityView | undefined,
    policy: NameConflictPolicy,
  ): Promise<Fields<EntityView>> {
    const { tenantId, customerId, type, additionalInfo } = draft;
    const definition = definitionOf(draft);
    if (scope.kind !== 'customer') await holdSource(transaction, scope, draft);
    else if (!old || !isDeepStrictEqual(definition, definitionOf(old)))
      throw new AccessDeniedError();
    check(draft);
    if (customerId && customerId !== old?.customerId) {
      // In a body, ThingsBoard takes an unknown customer for bad input.
      if ((await this.customers.within(transaction).count(scope, { id: customerId })) === 0)
        throw refusal('customerId', "Can't assign entity view to non-existent customer!");
      await this.customers.choose(transaction, scope, customerId);
    }
    const wanted = { tenantId, id: old?.id, name: draft.name };
    const name = await resolveName(transaction, entityViewKind, wanted, policy);
    return { ...definition, tenantId, customerId, name, type, additionalInfo };
  }

  private async setCustody(
    transaction: Transaction,
    scope: Scope,
    view: EntityView,
    before: EntityView | undefined,
  ): Promise<void> {
    const { id, tenantId, customerId } = view;
    const hasNewSource = view.entityId !== before?.entityId;
    if (hasNewSource) {
      const source = await holdSource(transaction, scope, view);
      await inheritPeriods(transaction, { tenantId, entityId: id }, source);
    }
    if (customerId !== null && (hasNewSource || customerId !== before.customerId))
      await admitFromNow(transaction, id, customerId);
  }
}

/** For a stored view that has just got its source. */
async function joinSource(transaction: Transaction, { id, entityId }: EntityView): Promise<void> {
  await advisoryLock(transaction, 'views of a source', entityId);
  if (
    (await transaction.manager.countBy(entityViewKind.table, { entityId })) > MAX_VIEWS_PER_SOURCE
  )
    throw refusal('entityId', `A source may have at most ${MAX_VIEWS_PER_SOURCE} entity views`);
  await transaction.query('UPDATE entity_view SET source_time = $2 WHERE id = $1', [
    id,
    Date.now(),
  ]);
}

/** Until the commit, it is neither deleted nor given to another customer or tenant. */
function holdSource(
  transaction: Transaction,
  scope: Scope,
  { entityType, entityId }: ViewDefinition,
): Promise<Assignable> {
  return new EntityReader(SOURCE_KINDS[entityType], transaction).hold(scope, entityId, 'read');
}

function definitionOf(view: ViewDefinition): ViewDefinition {
  const { entityType, entityId, keys, startTimeMs, endTimeMs } = view;
  return { entityType, entityId, keys, startTimeMs, endTimeMs };
}

function attributesOf(view: EntityView | undefined): AttributeName[] {
  return ATTRIBUTE_SCOPES.flatMap((scope) =>
    listedAttributes(view, scope).map((key) => ({ scope, key })),
  );
}

function check({ type, startTimeMs, endTimeMs }: Fields<EntityView>): void {
  if (type.trim() === '') throw refusal('type', 'Entity view type should be specified!');
  if (endTimeMs !== 0 && endTimeMs < startTimeMs)
    throw refusal('endTimeMs', 'The end of an entity view may not lie before its start');
}

function refusal(property: string, message: string): BadFieldsError {
  return new BadFieldsError([{ path: [property], message }], message);
}
