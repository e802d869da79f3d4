import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { expiryTime, Settings } from '@thornbill/runtime';
import {
  anyHasAttribute,
  entitiesWithSeries,
  type Horizon,
  joinValue,
  type Owner,
  Retention,
  SEES_ALL,
} from '@thornbill/telemetry';
import { FeatureRegistry } from '../common/feature-registry.js';
import { tableNameOf } from '../common/feature.js';

const PAGE_ENTITIES = 500;
const BEFORE_ALL_IDS = '00000000-0000-0000-0000-000000000000';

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
  SELECT owner.entity_id, least(coalesce(${ofCustomer.operand.number}, ${ofTenant.operand.number}, $1), 1e12)::float8 AS ttl
  FROM (SELECT *, ${customerIdSql(kinds)} AS customer_id FROM (${owners}) AS owner OFFSET 0) AS owner
    ${ofCustomer.join} ${ofTenant.join} ORDER BY owner.entity_id`;

const ONE_OWNER = 'SELECT $2::uuid AS entity_id, $3::uuid AS tenant_id';

const PAGE_OF_OWNERS = `${entitiesWithSeries('$2')} LIMIT ${PAGE_ENTITIES}`;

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
  private readonly ofOne: { name: string; text: string };
  private readonly ofAPage: string;

  constructor(
    private readonly database: Database,
    settings: Settings,
    { kinds }: FeatureRegistry,
  ) {
    super();
    this.systemTtl = settings.SQL_TTL_TS_TS_KEY_VALUE_TTL;
    this.ofOne = { name: 'entity_ttl', text: ttlsOf(kinds, ONE_OWNER) };
    this.ofAPage = ttlsOf(kinds, PAGE_OF_OWNERS);
  }

  async keptSince({ entityId, tenantId }: Owner): Promise<number> {
    const ttls = await this.database.query<Ttl>(this.ofOne, [this.systemTtl, entityId, tenantId]);
    return horizonsOf(ttls, Date.now())[0]?.keptSince ?? -Infinity;
  }

  async *horizons(): AsyncGenerator<Horizon[]> {
    if (this.systemTtl === 0 && (await this.database.query(ANY_ATTRIBUTE)).length === 0) return;
    for (let after: string | undefined = BEFORE_ALL_IDS; after !== undefined;) {
      const page: Ttl[] = await this.database.query(this.ofAPage, [this.systemTtl, after]);
      yield horizonsOf(page, expiryTime());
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
