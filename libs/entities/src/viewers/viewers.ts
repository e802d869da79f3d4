import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { STATE_KEYS, type Uuid } from '@thornbill/model';
import type { AttributePattern, Viewer } from '@thornbill/telemetry';
import { Lookups } from '../common/lookups.js';
import { isVisitor, type Scope } from '../common/scope.js';
import { dashboardKind } from '../dashboards/dashboard.js';
import { shownAttributes } from './shown-attributes.js';

const DEVICE_STATE = STATE_KEYS.map((key) => ({ key, scope: 'SERVER_SCOPE' }) as const);

/** Says how much a scope sees of the data of the entities that it may read. */
@Injectable()
export class Viewers {
  constructor(
    private readonly database: Database,
    private readonly lookups: Lookups,
  ) {}

  /** Undefined if it sees all. */
  async of(scope: Scope): Promise<Viewer | undefined> {
    if (scope.kind !== 'customer') return undefined;
    const { tenantId, customerId } = scope;
    if (!isVisitor(scope)) return { customerId };
    const dashboards = await this.database.query<{ id: Uuid; version: number }>(
      'SELECT id, version FROM dashboard WHERE tenant_id = $1 AND customer_ids ? $2',
      [tenantId, customerId],
    );
    const shown: AttributePattern[][] = [DEVICE_STATE];
    for (const { id, version } of dashboards) shown.push((await this.shownBy(id, version)) ?? []);
    return { customerId, attributes: shown.flat() };
  }

  /** With the version in its key, an entry is never stale. */
  private shownBy(id: Uuid, version: number): Promise<AttributePattern[] | null> {
    return this.lookups.get(`shown attributes:${id}:${version}`, async ({ manager }) => {
      const dashboard = await manager.findOneBy(dashboardKind.table, { id });
      return dashboard && shownAttributes(dashboard.configuration);
    });
  }
}
