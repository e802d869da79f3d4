import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { expiryTime, Settings } from '@thornbill/runtime';
import {
  anyHasAttribute,
  entitiesWithSeries,
  type Horizon,
  type IdRange,
  joinValue,
  type Owner,
  Retention,
  SEES_ALL,
} from '@thornbill/telemetry';
import { deleteInSlices } from '../common/delete-in-slices.js';
import { FeatureRegistry } from '../common/feature-registry.js';
import { tableNameOf } from '../common/feature.js';

const PAGE_ENTITIES = 500;
/** How long a TTL only hides, so that a mistake can be undone. */
const GRACE_MS = 7 * 86_400_000;

type Kinds = FeatureRegistry['kinds'];

/** Of the row `owner`. */
function customerIdSql(kinds: Kinds): string {
  const lookups = kinds
    .filter(({ customer }) => customer === 'assigned' || customer === 'self')
    .map(
      (kind) =>
        `(SELECT ${kind.customer === 'self' ? 'id' : 'customer_id'} FROM ${tableNameOf(kind)} WHERE id = owner.entity_id)`,
    );
  return `coalesce(${lookups.join()})`;
}

const ttlOn = (alias: string, entityId: string): ReturnType<typeof joinValue> =>
  joinValue(alias, 'ATTRIBUTE', { entityId, tenantId: 'owner.tenant_id', key: `'TTL'` }, SEES_ALL);
const ofCustomer = ttlOn('of_customer', 'owner.customer_id');
const ofTenant = ttlOn('of_tenant', 'owner.tenant_id');

/** `owners` gives `entity_id` and `tenant_id`. `$1` is the system's TTL. */
const ttlsOf = (kinds: Kinds, owners: string): string => `
  SELECT owner.entity_id, owner.tenant_id, least(coalesce(${ofCustomer.operand.number}, ${ofTenant.operand.number}, $1), 1e12)::float8 AS ttl
  FROM (SELECT *, ${customerIdSql(kinds)} AS customer_id FROM (${owners}) AS owner OFFSET 0) AS owner
    ${ofCustomer.join} ${ofTenant.join} ORDER BY owner.entity_id`;

// With their number hidden from the planner, one prepared plan serves every read.
const GIVEN_OWNERS =
  'SELECT * FROM unnest((SELECT $2::uuid[]), (SELECT $3::uuid[])) AS given (entity_id, tenant_id)';

const PAGE_OF_OWNERS = `${entitiesWithSeries('$2', '$5')} LIMIT ${PAGE_ENTITIES}`;

const HELD_TTL =
  'CASE WHEN held.due_ts <= $3 THEN held.ttl ELSE greatest(held.ttl, held.former_ttl) END';

/**
 * Notes each change of a TTL, and gives the TTLs to delete by. It goes by the entity, since a change
 * can also come from a new customer, a removed attribute or the setting. `$3` is now, and `$4` is
 * when a change that is found now takes effect.
 */
const deletingTtlsOf = (kinds: Kinds): string => `
  WITH found AS (${ttlsOf(kinds, PAGE_OF_OWNERS)}),
  compared AS (
    SELECT tenant_id, entity_id, found.ttl, held.ttl AS noted_ttl, coalesce(${HELD_TTL}, 'Infinity') AS held_ttl
    FROM found LEFT JOIN LATERAL (
      SELECT ttl, former_ttl, due_ts FROM entity_ttl
      WHERE tenant_id = found.tenant_id AND entity_id = found.entity_id OFFSET 0
    ) AS held ON true
  ), lifted AS (
    DELETE FROM entity_ttl WHERE (tenant_id, entity_id) IN (
      SELECT tenant_id, entity_id FROM compared WHERE ttl <= 0 AND noted_ttl IS NOT NULL)
  ), changed AS (
    INSERT INTO entity_ttl (tenant_id, entity_id, ttl, former_ttl, due_ts)
    SELECT tenant_id, entity_id, ttl, held_ttl, $4 FROM compared WHERE ttl > 0 AND ttl IS DISTINCT FROM noted_ttl
    ON CONFLICT (tenant_id, entity_id) DO UPDATE
      SET ttl = excluded.ttl, former_ttl = excluded.former_ttl, due_ts = excluded.due_ts
  )
  SELECT entity_id, CASE WHEN ttl > 0 AND held_ttl < 'Infinity' THEN greatest(ttl, held_ttl) ELSE 0 END AS ttl
  FROM compared ORDER BY entity_id`;

const HOLDERS = 'SELECT id FROM tenant UNION ALL SELECT id FROM customer';
const ANY_ATTRIBUTE = `SELECT WHERE ${anyHasAttribute(HOLDERS, `'TTL'`)}`;

interface Ttl {
  readonly entity_id: Uuid;
  /** In seconds. Nothing expires unless it is above 0. */
  readonly ttl: number;
}

/** The `TTL` attribute of the entity's customer, else of its tenant, else the system's setting. */
@Injectable()
export class EntityRetention extends Retention {
  private readonly systemTtl: number;
  private readonly ofGiven: { name: string; text: string };
  private readonly ofAPage: string;

  constructor(
    private readonly database: Database,
    settings: Settings,
    { kinds }: FeatureRegistry,
  ) {
    super();
    this.systemTtl = settings.SQL_TTL_TS_TS_KEY_VALUE_TTL;
    this.ofGiven = { name: 'entity_ttl', text: ttlsOf(kinds, GIVEN_OWNERS) };
    this.ofAPage = deletingTtlsOf(kinds);
  }

  async keptSince(owners: readonly Owner[]): Promise<Map<Uuid, number>> {
    const ttls = await this.database.query<Ttl>(this.ofGiven, [
      this.systemTtl,
      owners.map(({ entityId }) => entityId),
      owners.map(({ tenantId }) => tenantId),
    ]);
    return new Map(horizonsOf(ttls, Date.now()).map((each) => [each.entityId, each.keptSince]));
  }

  async *horizons({ afterId, lastId }: IdRange): AsyncGenerator<Horizon[]> {
    if (this.systemTtl === 0 && (await this.database.query(ANY_ATTRIBUTE)).length === 0)
      return deleteInSlices(this.database, 'entity_ttl', 'entity_id > $1 AND entity_id <= $2', [
        afterId,
        lastId,
      ]);
    for (let after: string | undefined = afterId; after !== undefined;) {
      const now = expiryTime();
      const page: Ttl[] = await this.database.query(this.ofAPage, [
        this.systemTtl,
        after,
        now,
        Date.now() + GRACE_MS,
        lastId,
      ]);
      yield horizonsOf(page, now);
      after = page[PAGE_ENTITIES - 1]?.entity_id;
    }
  }
}

function horizonsOf(ttls: readonly Ttl[], now: number): Horizon[] {
  return ttls
    .filter(({ ttl }) => ttl > 0)
    .map(({ entity_id, ttl }) => ({
      entityId: entity_id,
      keptSince: Math.ceil(now - ttl * 1000),
    }));
}
