import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import type { SaveTarget } from '@thornbill/dashboards';
import type { Uuid } from '@thornbill/model';
import { AccessDeniedError } from '../common/errors.js';
import { Lookups } from '../common/lookups.js';
import { customerIdOf, homeTenantOf, type Scope } from '../common/scope.js';
import { dashboardKind } from '../dashboards/dashboard.js';
import { type ControlledKey, controlledKeys } from './controlled-keys.js';

/** Says which of an entity's values an operator may set. */
@Injectable()
export class Operators {
  constructor(
    private readonly database: Database,
    private readonly lookups: Lookups,
  ) {}

  /** Denies an operator all keys but those that a control on one of its dashboards saves. */
  async authorize(
    scope: Scope,
    entityId: Uuid,
    target: SaveTarget | undefined,
    keys: Iterable<string>,
  ): Promise<void> {
    if (!scope.user?.mayOperate) return;
    const dashboards = await this.database.query<{ id: Uuid; version: number }>(
      'SELECT id, version FROM dashboard WHERE tenant_id = $1 AND ($2::text IS NULL OR customer_ids ? $2)',
      [homeTenantOf(scope), customerIdOf(scope)],
    );
    const uncontrolled = new Set(keys);
    for (const { id, version } of dashboards) {
      if (uncontrolled.size === 0) break;
      for (const each of (await this.controlledBy(id, version)) ?? []) {
        if (each.target === target && (each.entityIds?.includes(entityId) ?? true))
          uncontrolled.delete(each.key);
      }
    }
    if (uncontrolled.size > 0)
      throw new AccessDeniedError("An operator may set only what a dashboard's controls set");
  }

  /** With the version in its key, an entry is never stale. */
  private controlledBy(id: Uuid, version: number): Promise<ControlledKey[] | null> {
    return this.lookups.get(`controlled keys:${id}:${version}`, async ({ manager }) => {
      const dashboard = await manager.findOneBy(dashboardKind.table, { id });
      return dashboard && controlledKeys(dashboard.configuration);
    });
  }
}
