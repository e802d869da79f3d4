import { Injectable } from '@nestjs/common';
import { ChangeFeed, type ChangeStream } from '@thornbill/change-feed';
import { Database } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { ServiceBus } from '@thornbill/queue';
import { Lifecycle } from '@thornbill/runtime';
import { TenantIndex } from '../common/tenant-index.js';

/** A process may have ended before it heard of a view this new, so the next one to start takes it for news. */
const RECENT_MS = 3_600_000;

const READ = `
  SELECT tenant_id AS "tenantId", entity_id AS "sourceId", id, source_time AS "sourceTime"
  FROM entity_view WHERE $1::uuid IS NULL OR tenant_id = $1`;

interface Row {
  readonly tenantId: Uuid;
  readonly sourceId: Uuid;
  readonly id: Uuid;
  /** When it got that source. */
  readonly sourceTime: number | null;
}

type ViewsBySource = Map<Uuid, Set<Uuid>>;
type NewsListener = (tenantId: Uuid, viewId: Uuid) => void;

/** Selects the changes that entity views must hear of. For that, every process knows each source's views. */
@Injectable()
export class ViewWatch {
  readonly readings: ChangeStream<'series'>;
  readonly saves: ChangeStream<'entity'>;
  private readonly index: TenantIndex<ViewsBySource>;
  private newsListener: NewsListener | undefined;
  private isStarting = true;

  constructor(
    private readonly database: Database,
    feed: ChangeFeed,
    bus: ServiceBus,
    lifecycle: Lifecycle,
  ) {
    this.index = new TenantIndex('ENTITY_VIEW', (id) => this.read(id), database, bus, lifecycle);
    this.readings = feed.select(
      ['series'],
      ({ tenantId, entityId }) =>
        // A copy's own change must not wait for the batch that wrote it.
        this.mayHaveViews(tenantId, entityId.id) && entityId.entityType !== 'ENTITY_VIEW',
      { mayBypassQueue: () => true },
    );
    this.saves = feed.select(
      ['entity'],
      ({ entityId, action }) =>
        entityId.entityType === 'ENTITY_VIEW' && (action === 'ADDED' || action === 'UPDATED'),
    );
  }

  async viewsOf(tenantId: Uuid, sourceId: Uuid): Promise<Uuid[]> {
    await this.index.whenCurrent(tenantId);
    return [...(this.index.get(tenantId)?.get(sourceId) ?? [])];
  }

  /** Tells of each view whose source this process has only now heard of. Until then, it passed that view over. */
  onNews(listener: NewsListener): void {
    this.newsListener = listener;
  }

  /** For the process that has saved a view, which need not wait to be told. */
  onSaved(tenantId: Uuid): void {
    void this.index.refresh(tenantId);
  }

  private mayHaveViews(tenantId: Uuid, entityId: Uuid): boolean {
    return this.index.get(tenantId)?.has(entityId) === true || this.index.isUnsure(tenantId);
  }

  private async read(only: Uuid | null): Promise<Map<Uuid, ViewsBySource>> {
    const byTenant = new Map<Uuid, ViewsBySource>();
    for (const row of await this.database.query<Row>(READ, [only])) {
      const { tenantId, sourceId, id } = row;
      const bySource = byTenant.get(tenantId) ?? new Map<Uuid, Set<Uuid>>();
      byTenant.set(tenantId, bySource.set(sourceId, (bySource.get(sourceId) ?? new Set()).add(id)));
      if (this.isNews(row)) this.newsListener?.(tenantId, id);
    }
    if (only === null) this.isStarting = false;
    return byTenant;
  }

  private isNews({ tenantId, sourceId, id, sourceTime }: Row): boolean {
    if (this.isStarting) return (sourceTime ?? 0) > Date.now() - RECENT_MS;
    return this.index.get(tenantId)?.get(sourceId)?.has(id) !== true;
  }
}
