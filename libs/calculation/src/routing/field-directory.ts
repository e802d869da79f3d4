import { Injectable } from '@nestjs/common';
import { Cache } from '@thornbill/cache';
import { Database } from '@thornbill/database';
import { selectList, tenantScope, TenantService, UsageStateService } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { ServiceBus } from '@thornbill/queue';
import { type CalculatedField, calculatedFieldKind, idInFieldsCacheKey } from '@thornbill/rules';
import { BatchLoader } from '@thornbill/runtime';
import { LRUCache } from 'lru-cache';
import type { Field, Member, Terms } from '../calculation.js';
import { FieldCompiler } from '../field-compiler.js';
import { readMembers } from './members.js';

/** An entity with all the fields that run for it. */
export interface Assignment {
  readonly member: Member;
  readonly fields: readonly Field[];
  readonly terms: Terms;
}

/** Kept together, as each reading needs both. */
interface KeptMember {
  readonly member: Member;
  readonly own: readonly Field[];
}

interface KeptTerms {
  readonly terms: Terms;
  renewAt: number;
}

const MAX_ENTITIES = 1_000_000;
/** They come from caches that are kept current, and this only saves asking those for every reading. */
const TERMS_TTL_MS = 1000;
const NONE: readonly Field[] = [];

const COLUMNS = selectList(calculatedFieldKind.table);
const FIELDS_OF = {
  name: 'fields_of_entities',
  text: `SELECT ${COLUMNS} FROM calculated_field WHERE entity_id = ANY($1) ORDER BY created_time, id`,
};

/** Which fields run for which entity, cached. A fleet's first readings share their queries. */
@Injectable()
export class FieldDirectory {
  private readonly members = new Cache(MAX_ENTITIES);
  /** The fields of each profile. */
  private readonly profiles = new Cache(MAX_ENTITIES);
  private readonly terms = new LRUCache<Uuid, KeptTerms>({ max: 10_000, ttl: TERMS_TTL_MS });
  private readonly memberReads = new BatchLoader<Uuid, Member | null>({
    maxWeight: 2000,
    load: (ids) => this.database.retrying(() => readMembers(this.database, ids)),
  });
  private readonly fieldReads = new BatchLoader<Uuid, CalculatedField[]>({
    maxWeight: 500,
    load: (ids) => this.readFields(ids),
  });

  constructor(
    private readonly database: Database,
    private readonly compiler: FieldCompiler,
    private readonly tenants: TenantService,
    private readonly usage: UsageStateService,
    bus: ServiceBus,
  ) {
    bus.on('entityChanged', ({ entityId: { entityType, id }, staleCacheKeys }) => {
      const ids = entityType === 'CALCULATED_FIELD' ? staleCacheKeys.map(idInFieldsCacheKey) : [id];
      for (const each of ids) this.forget(each);
    });
    bus.missed.on(() => {
      this.members.clear();
      this.profiles.clear();
    });
  }

  /** Undefined if only `load` can tell. */
  peek(entityId: Uuid): Assignment | undefined {
    const kept = this.members.peek(entityId) as KeptMember | undefined;
    if (kept === undefined) return undefined;
    const { member, own } = kept;
    const shared =
      member.profileId === null
        ? NONE
        : (this.profiles.peek(member.profileId) as Field[] | undefined);
    const terms = this.peekTerms(member.tenantId);
    return (
      shared && terms && { member, terms, fields: own.length === 0 ? shared : [...shared, ...own] }
    );
  }

  /** Null if there is no such entity. Waits out an outage. */
  async load(entityId: Uuid): Promise<Assignment | null> {
    const kept = await this.members.get(entityId, () => this.readMember(entityId));
    if (kept === null) return null;
    const { member, own } = kept;
    const { profileId } = member;
    const shared =
      profileId === null
        ? NONE
        : await this.profiles.get(profileId, () => this.fieldsOn(profileId));
    const terms = this.peekTerms(member.tenantId) ?? (await this.readTerms(member.tenantId));
    return { member, fields: [...(shared ?? NONE), ...own], terms };
  }

  /** Those that exist, never from the cache. */
  definitions(fieldIds: readonly Uuid[]): Promise<CalculatedField[]> {
    return this.database.retrying(() =>
      this.database.query<CalculatedField>(
        `SELECT ${COLUMNS} FROM calculated_field WHERE id = ANY($1)`,
        [fieldIds],
      ),
    );
  }

  /** For news that may have come before the broadcast. */
  forget(id: Uuid): void {
    this.members.invalidate([id]);
    this.profiles.invalidate([id]);
  }

  private async readMember(id: Uuid): Promise<KeptMember | null> {
    const [member, own] = await Promise.all([this.memberReads.load(id), this.fieldsOn(id)]);
    return member && { member, own };
  }

  private async fieldsOn(id: Uuid): Promise<readonly Field[]> {
    const definitions = await this.fieldReads.load(id);
    return definitions.length === 0
      ? NONE
      : Promise.all(definitions.map((each) => this.compiler.compile(each)));
  }

  /** Renews them before they expire, or a whole batch of readings would wait, each for a read of its own. */
  private peekTerms(tenantId: Uuid): Terms | undefined {
    const kept = this.terms.get(tenantId);
    if (kept && kept.renewAt < Date.now()) {
      kept.renewAt = Infinity;
      // If it fails, they expire, and the next reading meets the failure.
      this.readTerms(tenantId).catch(() => undefined);
    }
    return kept?.terms;
  }

  private async readTerms(tenantId: Uuid): Promise<Terms> {
    const terms = await this.database.retrying(async () => {
      const limits = await this.tenants.cachedLimits(tenantId);
      const defaultTtlSeconds = await this.tenants.defaultTtlSeconds(tenantScope(tenantId), limits);
      return {
        limits,
        defaultTtlSeconds,
        disabledFeatures: await this.usage.disabledFeatures(tenantId),
      };
    });
    this.terms.set(tenantId, { terms, renewAt: Date.now() + TERMS_TTL_MS / 2 });
    return terms;
  }

  private async readFields(ids: readonly Uuid[]): Promise<CalculatedField[][]> {
    const rows = await this.database.retrying(() =>
      this.database.query<CalculatedField>(FIELDS_OF, [ids]),
    );
    const byEntity = new Map(ids.map((id) => [id, [] as CalculatedField[]]));
    for (const row of rows) byEntity.get(row.entityId)?.push(row);
    return ids.map((id) => byEntity.get(id) ?? []);
  }
}
