import type { Transaction } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import { Any, type FindOptionsWhere } from 'typeorm';
import type { EntityKind } from '../common/entity-kind.js';
import { EntityService, type Persistence } from '../common/entity-service.js';
import { inBatches } from '../common/in-batches.js';
import { type NameConflictPolicy, resolveName } from '../common/name-conflicts.js';
import { type Page, type PageLink, textMatch } from '../common/paging.js';
import { homeTenantOf, type Scope } from '../common/scope.js';
import type { Document, Fields, Target } from '../common/table.js';
import { assignmentAction, type CustomerService } from '../customers/customer.service.js';
import type { Profile, Profiled } from './profile.js';
import type { ProfileService } from './profile-service.js';

export interface ProfiledDraft extends Target {
  readonly name: string;
  /** Names the profile if no id does. */
  readonly type?: string | null;
  readonly label?: string | null;
  readonly customerId?: Uuid | null;
  readonly additionalInfo?: Document | null;
}

export interface Save<Draft, Options> {
  readonly draft: Draft;
  readonly options?: Options | undefined;
}

export interface CustomerInfo {
  readonly customerTitle: string | null;
  readonly customerIsPublic: boolean;
}

/** For devices and assets: each has a profile, a name of its own, and perhaps a customer. */
export abstract class ProfiledService<
  Row extends Profiled,
  ItsProfile extends Profile,
  Draft extends ProfiledDraft,
  Options extends NameConflictPolicy = NameConflictPolicy,
> extends EntityService<Row> {
  protected abstract readonly profileProperty: keyof Row & keyof Draft & string;

  protected constructor(
    kind: EntityKind<Row>,
    persistence: Persistence,
    protected readonly profiles: ProfileService<ItsProfile>,
    private readonly customers: CustomerService,
  ) {
    super(kind, persistence);
    customers.onDelete((transaction, _scope, { id }) => this.unassignAll(transaction, id));
  }

  save(scope: Scope, draft: Draft, options?: Options): Promise<Row> {
    return this.database.transaction((transaction) =>
      this.saveIn(transaction, scope, draft, options),
    );
  }

  async saveIn(
    transaction: Transaction,
    scope: Scope,
    draft: Draft,
    options?: Options,
  ): Promise<Row> {
    const [row] = await this.saveAllIn(transaction, scope, [{ draft, options }]);
    return row as Row;
  }

  /** As `save` of each in turn, but hundreds to a transaction. A refusal takes the place of its row. */
  saveMany(scope: Scope, saves: readonly Save<Draft, Options>[]): Promise<(Row | Error)[]> {
    return inBatches(saves, (batch) =>
      this.database.transaction((transaction) => this.saveAllIn(transaction, scope, batch)),
    );
  }

  /** A null `customerId` means the public customer. */
  assign(scope: Scope, id: Uuid, customerId: Uuid | null): Promise<Row> {
    return this.database.transaction((transaction) =>
      this.assignIn(transaction, scope, id, customerId),
    );
  }

  async assignIn(
    transaction: Transaction,
    scope: Scope,
    id: Uuid,
    customerId: Uuid | null,
  ): Promise<Row> {
    this.attempt(transaction, scope, 'ASSIGNED_TO_CUSTOMER', { id });
    const customer = await this.customers.choose(transaction, scope, customerId);
    const action = assignmentAction('assigned', customer);
    return this.amend(transaction, scope, { id }, ownedBy<Row>(customer.id), action);
  }

  unassign(scope: Scope, id: Uuid): Promise<Row> {
    return this.database.transaction(async (transaction) => {
      this.attempt(transaction, scope, 'UNASSIGNED_FROM_CUSTOMER', { id });
      const { customerId } = await this.within(transaction).lock(scope, id, 'update');
      if (customerId === null) {
        throw new BadInputError(`${this.kind.label} isn't assigned to any customer!`);
      }
      const customer = await this.customers.within(transaction).get(scope, customerId);
      const action = assignmentAction('unassigned', customer);
      return this.amend(transaction, scope, { id }, ownedBy<Row>(null), action);
    });
  }

  /** The search also covers the name of the profile and the title of the customer. */
  async pageOfInfos(
    scope: Scope,
    link: PageLink,
    where: FindOptionsWhere<Row>,
  ): Promise<Page<Row & CustomerInfo>> {
    const alsoMatching: FindOptionsWhere<Row>[] = [];
    if (link.textSearch) {
      // Found first, so that the search of the large table stays on its indexes.
      const match = textMatch(link.textSearch);
      const owners = {
        [this.profileProperty]: await this.profiles.infos.outlines(scope, {
          name: match,
        } as FindOptionsWhere<ItsProfile>),
        customerId: await this.customers.outlines(scope, { title: match }),
      };
      for (const [property, rows] of Object.entries<{ id: Uuid }[]>(owners)) {
        if (rows.length === 0) continue;
        alsoMatching.push({ [property]: Any(rows.map(({ id }) => id)) } as FindOptionsWhere<Row>);
      }
    }
    const page = await this.page(scope, link, where, alsoMatching);
    return { ...page, data: await this.withCustomers(scope, page.data) };
  }

  async getInfo(scope: Scope, id: Uuid): Promise<Row & CustomerInfo> {
    const [info] = await this.withCustomers(scope, [await this.get(scope, id)]);
    return info as Row & CustomerInfo;
  }

  /** The fields that only this type of entity has. */
  protected abstract ownFields(
    draft: Draft,
    profile: ItsProfile,
    context: { transaction: Transaction; scope: Scope; old: Row | undefined },
  ): Omit<Row, keyof Profiled> | Promise<Omit<Row, keyof Profiled>>;

  protected async saveAllIn(
    transaction: Transaction,
    scope: Scope,
    saves: readonly Save<Draft, Options>[],
  ): Promise<Row[]> {
    const profiles = new Map<string, ItsProfile>();
    const checkedCustomers = new Set<Uuid>();
    const writes = saves.map(({ draft, options = {} }) => ({
      target: draft,
      build: async (old: Row | undefined) => {
        const { name, type = null, label = null, customerId = null } = draft;
        const tenantId = homeTenantOf(scope);
        const profileId = (draft[this.profileProperty] ?? null) as Uuid | null;
        const key = profileId ?? `named ${type ?? ''}`;
        const profile =
          profiles.get(key) ?? (await this.profiles.choose(transaction, scope, profileId, type));
        profiles.set(key, profile);
        if (customerId && customerId !== old?.customerId && !checkedCustomers.has(customerId)) {
          checkedCustomers.add((await this.customers.choose(transaction, scope, customerId)).id);
        }
        return {
          tenantId,
          customerId,
          name: await resolveName(transaction, this.kind, { tenantId, id: old?.id, name }, options),
          type: profile.name,
          label,
          additionalInfo: draft.additionalInfo ?? null,
          ...(await this.ownFields(draft, profile, { transaction, scope, old })),
        } as unknown as Fields<Row>;
      },
    }));
    return this.writeAll(transaction, scope, writes);
  }

  /** Nothing is cached of what is new. */
  protected override async cacheKeysOf(
    transaction: Transaction,
    row: Row,
    isDeleted = false,
  ): Promise<string[]> {
    return row.version === 1 && !isDeleted ? [] : super.cacheKeysOf(transaction, row);
  }

  private async withCustomers(scope: Scope, rows: Row[]): Promise<(Row & CustomerInfo)[]> {
    const ids = rows.flatMap(({ customerId }) => customerId ?? []);
    const customers = ids.length > 0 ? await this.customers.byIds(scope, ids) : [];
    const byId = new Map(customers.map((customer) => [customer.id, customer]));
    return rows.map((row) => {
      const { title = null, isPublic = false } = byId.get(row.customerId ?? '') ?? {};
      return { ...row, customerTitle: title, customerIsPublic: isPublic };
    });
  }

  private async unassignAll(transaction: Transaction, customerId: Uuid): Promise<void> {
    const rows = await transaction.manager.findBy(this.kind.table, {
      customerId,
    } as FindOptionsWhere<Row>);
    await transaction.query(
      `UPDATE ${this.kind.table.options.name} SET customer_id = NULL, version = version + 1
       WHERE customer_id = $1`,
      [customerId],
    );
    for (const row of rows) {
      this.announce(transaction, row, await super.cacheKeysOf(transaction, row));
    }
  }
}

function ownedBy<Row extends Profiled>(customerId: Uuid | null): Partial<Fields<Row>> {
  return { customerId } as unknown as Partial<Fields<Row>>;
}
