import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { ENTITY_TYPES, type Uuid } from '@thornbill/model';
import { expiryTime, Jobs, Settings } from '@thornbill/runtime';
import { Any, type FindOptionsWhere, IsNull } from 'typeorm';
import { deleteInSlices } from '../common/delete-in-slices.js';
import { both, type Page, type PageLink, readPage, textMatch, within } from '../common/paging.js';
import { type Scope, tenantIdOf } from '../common/scope.js';
import { ACTION_MESSAGES, type AuditEntry, auditTable } from './action.js';

export interface AuditFilter {
  readonly startTime?: number | undefined;
  readonly endTime?: number | undefined;
  readonly actionTypes?: readonly string[] | undefined;
  readonly entityId?: Uuid;
  readonly userId?: Uuid;
  readonly customerId?: Uuid;
}

const EXPIRY_PERIOD_MS = 3_600_000;
const LISTING = {
  table: auditTable,
  searched: [
    'entityType',
    'entityName',
    'userName',
    'impersonatorName',
    'actionType',
    'actionStatus',
  ],
};

@Injectable()
export class AuditLog {
  constructor(
    private readonly database: Database,
    { SQL_TTL_AUDIT_LOGS_SECS: ttlSeconds }: Settings,
    jobs: Jobs,
  ) {
    if (ttlSeconds === 0) return;
    jobs.add({
      name: 'audit expiry',
      periodMs: EXPIRY_PERIOD_MS,
      scope: 'cluster',
      run: (signal) =>
        deleteInSlices(
          database,
          'audit_log',
          'created_time < $1',
          [expiryTime() - ttlSeconds * 1000],
          signal,
        ),
    });
  }

  /**
   * What the tenant's users did. A system administrator gets what the system's did, and what it did
   * itself as a tenant's user. Entries outlive their entity.
   */
  async page(scope: Scope, link: PageLink, filter: AuditFilter): Promise<Page<AuditEntry>> {
    const { actionTypes, entityId, userId, customerId } = filter;
    const visible: FindOptionsWhere<AuditEntry>[] =
      scope.kind === 'sysadmin'
        ? [{ tenantId: IsNull() }, { impersonatorId: scope.user.id }]
        : [{ tenantId: tenantIdOf(scope) }];
    const where = {
      createdTime: within(filter),
      actionType: actionTypes && Any(actionTypes),
      entityId,
      customerId,
    } as FindOptionsWhere<AuditEntry>;
    const wanted =
      userId === undefined ? [where] : both([where], [{ userId }, { impersonatorId: userId }]);
    const labelled = labelledWith(link.textSearch ?? '');
    return readPage(this.database, LISTING, both(visible, wanted), link, labelled);
  }
}

/** Entries that the console words with this text: `ALARM_ACK` is "Alarm acknowledged" there. */
function labelledWith(text: string): FindOptionsWhere<AuditEntry>[] {
  const isFound = (name: string): boolean =>
    name
      .replace(/_ACK$/, '_ACKNOWLEDGED')
      .replace('TIMESERIES', 'TIME_SERIES')
      .replaceAll('_', ' ')
      .includes(text.toUpperCase());
  const [impersonator = '', user] = text.split(' as ');
  return [
    { actionType: Any(Object.keys(ACTION_MESSAGES).filter(isFound)) },
    { entityType: Any(ENTITY_TYPES.filter(isFound)) },
    isFound('FAILED') && { actionStatus: 'FAILURE' },
    user && { impersonatorName: textMatch(impersonator), userName: textMatch(user) },
  ].filter(Boolean) as FindOptionsWhere<AuditEntry>[];
}
