import { Injectable } from '@nestjs/common';
import { arrayLiteral, Database, type Transaction } from '@thornbill/database';
import { NULL_ID, type Uuid } from '@thornbill/model';
import { BatchLoader } from '@thornbill/runtime';
import { Changes } from '../common/changes.js';
import { selectList } from '../common/rows.js';
import { type Alarm, alarmKind, type Propagation } from './alarm.js';

/** At most one active alarm has these. */
export type AlarmSubject = Pick<Alarm, 'tenantId' | 'originatorId' | 'type'>;

const select = (columns: string, lock: string): string => `
  SELECT ${columns} FROM unnest($1::uuid[], $2::uuid[], $3::text[]) WITH ORDINALITY AS wanted (tenant, originator, wanted_type, place),
    LATERAL (SELECT * FROM alarm WHERE originator_id = originator AND type = wanted_type AND NOT cleared AND tenant_id = tenant ${lock}) AS alarm`;

const EXISTING = { name: 'active_alarms_exist', text: select('place', 'OFFSET 0') };
const LOCK = {
  name: 'active_alarms_lock',
  text: select(selectList(alarmKind.table), 'FOR NO KEY UPDATE'),
};
const PROLONG = {
  name: 'active_alarms_prolong',
  text: `
    UPDATE alarm SET version = given.version, end_ts = given.end_ts, details = given.details
    FROM ROWS FROM (unnest($1::uuid[]), unnest($2::bigint[]), unnest($3::bigint[]), json_array_elements($4))
      AS given (id, version, end_ts, details)
    WHERE alarm.id = given.id AND alarm.id = ANY($1)`,
};

const PROLONG_ALIKE = {
  name: 'active_alarms_prolong_alike',
  text: `
    UPDATE alarm SET version = version + 1, end_ts = greatest($4, start_ts),
      details = CASE json_typeof(given_details) WHEN 'null' THEN details ELSE given_details END
    FROM ROWS FROM (unnest($2::uuid[]), json_array_elements($3)) WITH ORDINALITY AS given (originator, given_details, place)
    WHERE originator_id = originator AND originator_id = ANY($2) AND NOT cleared AND tenant_id = $1 AND type = $5 AND severity = $6
      AND (propagate, propagate_to_owner, propagate_to_tenant, propagate_relation_types::text) = ($7, $8, $9, $10)
    RETURNING originator_id AS "originatorId"`,
};

/** What the alarms that one rule raises have in common. */
export type AlarmPattern = Pick<Alarm, 'tenantId' | 'type' | 'severity'> & Propagation;

const columnsOf = (subjects: readonly AlarmSubject[]): string[][] =>
  (['tenantId', 'originatorId', 'type'] as const).map((name) => subjects.map((each) => each[name]));

/** Many active alarms in one statement, for the alarm rules that meet them at every reading. */
@Injectable()
export class ActiveAlarms {
  private readonly lookups = new BatchLoader<AlarmSubject, boolean>({
    maxWeight: 2000,
    load: async (subjects) => {
      const { database } = this;
      const rows = await database.retryDuringOutage(() =>
        database.query<{ place: number }>(EXISTING, columnsOf(subjects)),
      );
      const found = new Set(rows.map(({ place }) => place - 1));
      return subjects.map((_, index) => found.has(index));
    },
  });

  constructor(
    private readonly database: Database,
    private readonly changes: Changes,
  ) {}

  /** Batched, and an outage is waited out. */
  exists(subject: AlarmSubject): Promise<boolean> {
    return this.lookups.load(subject);
  }

  /** Those that exist. */
  lock(transaction: Transaction, subjects: readonly AlarmSubject[]): Promise<Alarm[]> {
    // One order for all, so that two writers cannot deadlock.
    const ordered = subjects.toSorted((a, b) =>
      a.originatorId + a.type < b.originatorId + b.type ? -1 : 1,
    );
    return transaction.query<Alarm>(LOCK, columnsOf(ordered));
  }

  /** Stores the version, end and details of locked alarms. Subscribers hear of it, and the change feed does not. */
  async prolong(transaction: Transaction, alarms: readonly Alarm[]): Promise<void> {
    if (alarms.length === 0) return;
    await transaction.query(PROLONG, [
      ...(['id', 'version', 'endTs'] as const).map((name) => alarms.map((alarm) => alarm[name])),
      JSON.stringify(alarms.map(({ details }) => details)),
    ]);
    for (const tenantId of new Set(alarms.map((alarm) => alarm.tenantId)))
      this.announce(transaction, tenantId);
  }

  /**
   * The same without reading them first, for the originators whose active alarm fits the pattern.
   * Gives those originators. Undefined details stay as they are.
   */
  async prolongAlike(
    transaction: Transaction,
    pattern: AlarmPattern,
    detailsByOriginator: ReadonlyMap<Uuid, unknown>,
  ): Promise<Uuid[]> {
    const { tenantId, type, severity, propagate, propagateToOwner, propagateToTenant } = pattern;
    const ids = [...detailsByOriginator.keys()].sort();
    const rows = await transaction.query<Pick<Alarm, 'originatorId'>>(PROLONG_ALIKE, [
      ...[
        tenantId,
        arrayLiteral(ids),
        JSON.stringify(ids.map((id) => detailsByOriginator.get(id))),
        Date.now(),
      ],
      ...[
        type,
        severity,
        propagate,
        propagateToOwner,
        propagateToTenant,
        JSON.stringify(pattern.propagateRelationTypes),
      ],
    ]);
    if (rows.length > 0) this.announce(transaction, tenantId);
    return rows.map(({ originatorId }) => originatorId);
  }

  /** Has the tenant's subscribers read their alarms again. */
  private announce(transaction: Transaction, tenantId: Uuid): void {
    const entityId = { entityType: 'ALARM', id: NULL_ID } as const;
    this.changes.announce(transaction, { tenantId, entityId, deleted: false, staleCacheKeys: [] });
  }
}
