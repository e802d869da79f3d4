import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import {
  customerIdOf,
  deleteInSlices,
  denyVisitor,
  EntityDirectory,
  NotFoundError,
  type Operation,
  type Page,
  type PageLink,
  pageOf,
  readBounded,
  type Scope,
} from '@thornbill/entities';
import { type EntityId, NULL_ID, type Uuid } from '@thornbill/model';
import { expiryTime, Jobs } from '@thornbill/runtime';
import { customerSeesTime } from '@thornbill/telemetry';
import type { EventFilter, StoredEvent } from './event.js';

const EXPIRY_PERIOD_MS = 3_600_000;

const MATCHING = `
  tenant_id = $1 AND entity_id = $2 AND type = $3 AND body @> $6 AND (NOT $10 OR body ? 'error')
  AND created_us >= coalesce($4::numeric * 1000, 0) AND ($5::bigint IS NULL OR created_us / 1000 <= $5)
  AND NOT EXISTS (SELECT FROM json_each_text($7) WHERE coalesce(strpos(lower(body ->> key), lower(value)), 0) = 0)
  AND NOT EXISTS (SELECT FROM json_each_text($8) WHERE (body ->> key)::numeric < value::numeric)
  AND NOT EXISTS (SELECT FROM json_each_text($9) WHERE (body ->> key)::numeric > value::numeric)
  AND ${customerSeesTime('$11::uuid', '$2', 'event.created_us / 1000')}`;

/** Reads and removes events. `EventRecorder` writes them. */
@Injectable()
export class EventService {
  constructor(
    private readonly database: Database,
    private readonly directory: EntityDirectory,
    jobs: Jobs,
  ) {
    jobs.add({
      name: 'event expiry',
      periodMs: EXPIRY_PERIOD_MS,
      scope: 'cluster',
      run: (signal) => this.deleteWhere('expires_at < $1', [expiryTime()], signal),
    });
  }

  /** In order of time: oldest first, unless the link says `DESC`. */
  async page(
    scope: Scope,
    entityId: EntityId,
    filter: EventFilter,
    link: PageLink,
  ): Promise<Page<StoredEvent>> {
    const values = await this.valuesFor(scope, entityId, 'read', filter);
    const [total] = await this.database.query<{ count: number }>(
      `SELECT count(*) FROM event WHERE ${MATCHING}`,
      values,
    );
    const events = await readBounded<StoredEvent>(
      this.database,
      `SELECT id, tenant_id AS "tenantId", entity_id AS "entityId", created_us / 1000 AS "createdTime", type, body
       FROM event WHERE ${MATCHING} ORDER BY created_us ${link.sortOrder === 'DESC' ? 'DESC' : 'ASC'} LIMIT $12 OFFSET $13`,
      [...values, link.pageSize, link.page * link.pageSize],
    );
    return pageOf(events, total?.count ?? 0, link);
  }

  async clear(scope: Scope, entityId: EntityId, filter: EventFilter): Promise<void> {
    await this.deleteWhere(MATCHING, await this.valuesFor(scope, entityId, 'update', filter));
  }

  private async valuesFor(
    scope: Scope,
    entityId: EntityId,
    operation: Operation,
    filter: EventFilter,
  ): Promise<unknown[]> {
    denyVisitor(scope);
    const { tenantId } = await this.directory.authorize(
      scope,
      await this.ownerOf(entityId),
      operation,
    );
    const {
      type,
      startTime,
      endTime,
      equals = {},
      contains = {},
      atLeast = {},
      atMost = {},
      onlyErrors = false,
    } = filter;
    return [
      tenantId ?? NULL_ID,
      entityId.id,
      type,
      startTime,
      endTime,
      equals,
      contains,
      atLeast,
      atMost,
      onlyErrors,
      customerIdOf(scope),
    ];
  }

  /** A rule node's events are for whoever may see its chain. */
  private async ownerOf(entityId: EntityId): Promise<EntityId> {
    if (entityId.entityType !== 'RULE_NODE') return entityId;
    const [chain] = await this.database.query<{ id: Uuid }>(
      'SELECT rule_chain_id AS id FROM rule_node WHERE id = $1',
      [entityId.id],
    );
    if (chain === undefined)
      throw new NotFoundError(`Rule node with id [${entityId.id}] is not found`);
    return { entityType: 'RULE_CHAIN', id: chain.id };
  }

  private deleteWhere(condition: string, values: unknown[], signal?: AbortSignal): Promise<void> {
    return deleteInSlices(this.database, 'event', condition, values, signal);
  }
}
