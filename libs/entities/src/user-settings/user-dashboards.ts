import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { customerIdOf, isVisitor, type Scope, userIdOf } from '../common/scope.js';
import { EntityDirectory } from '../entity-directory.js';

export const DASHBOARD_ACTIONS = ['VISIT', 'STAR', 'UNSTAR'] as const;
export type DashboardAction = (typeof DASHBOARD_ACTIONS)[number];

const LISTED = 10;

interface Named {
  readonly id: Uuid;
  readonly title: string;
}

export interface MarkedDashboards {
  readonly last: (Named & { readonly starred: boolean; readonly lastVisited: number })[];
  readonly starred: (Named & { readonly starredAt: number })[];
}

/** The dashboards that a user has visited or starred. Visitors have none. */
@Injectable()
export class UserDashboards {
  constructor(
    private readonly database: Database,
    private readonly directory: EntityDirectory,
  ) {}

  /** The newest of each, among those that the user can still read. */
  async read(scope: Scope): Promise<MarkedDashboards> {
    if (isVisitor(scope)) return { last: [], starred: [] };
    const newest = <Row extends object>(time: string, fields: string): Promise<Row[]> =>
      this.database.query<Row>(
        `SELECT id, title, ${fields} FROM user_dashboard JOIN dashboard ON id = dashboard_id
         WHERE user_id = $1 AND ${time} IS NOT NULL AND ($2::text IS NULL OR customer_ids ? $2)
         ORDER BY ${time} DESC, id LIMIT ${LISTED}`,
        [userIdOf(scope), customerIdOf(scope)],
      );
    return {
      last: await newest(
        'visited_time',
        'starred_time IS NOT NULL AS starred, visited_time AS "lastVisited"',
      ),
      starred: await newest('starred_time', 'starred_time AS "starredAt"'),
    };
  }

  async mark(scope: Scope, id: Uuid, action: DashboardAction): Promise<void> {
    await this.directory.authorize(scope, { entityType: 'DASHBOARD', id }, 'read');
    if (isVisitor(scope)) return;
    const column = action === 'VISIT' ? 'visited_time' : 'starred_time';
    await this.database.query(
      `INSERT INTO user_dashboard (user_id, dashboard_id, ${column}) VALUES ($1, $2, $3)
       ON CONFLICT (user_id, dashboard_id) DO UPDATE SET ${column} = $3`,
      [userIdOf(scope), id, action === 'UNSTAR' ? null : Date.now()],
    );
  }
}
