import type { Transaction } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import { type FindOptionsWhere, Raw } from 'typeorm';
import type { EntityKind } from '../common/entity-kind.js';
import { EntityReader } from '../common/entity-reader.js';
import type { Persistence } from '../common/entity-service.js';
import { advisoryLock } from '../common/locks.js';
import { type Scope, tenantIdOf } from '../common/scope.js';
import { ServiceWithDefault } from '../common/service-with-default.js';
import type { Fields, Target } from '../common/table.js';
import { dashboardKind } from '../dashboards/dashboard.js';
import type { EntityDirectory } from '../entity-directory.js';
import type { QueueRoutes } from '../queues/tenant-queues.js';
import type { TenantService } from '../tenants/tenant.service.js';
import type { Profile } from './profile.js';

export type ProfileDraft<Row> = Target & Omit<Fields<Row>, 'tenantId'>;

/** For device profiles and asset profiles. */
export abstract class ProfileService<Row extends Profile> extends ServiceWithDefault<Row> {
  /** The table of the entities that have such a profile. */
  protected abstract readonly memberTable: string;

  protected constructor(
    kind: EntityKind<Row>,
    persistence: Persistence,
    tenants: TenantService,
    private readonly directory: EntityDirectory,
    private readonly routes: QueueRoutes,
  ) {
    super(kind, persistence);
    tenants.onCreate((transaction, scope) =>
      this.saveIn(transaction, scope, this.plain('default', true)),
    );
  }

  save(scope: Scope, draft: ProfileDraft<Row>): Promise<Row> {
    return this.database.transaction((transaction) => this.saveIn(transaction, scope, draft));
  }

  /** By id if there is one; otherwise by name, made if missing; otherwise the default. */
  async choose(
    transaction: Transaction,
    scope: Scope,
    id: Uuid | null,
    name: string | null,
  ): Promise<Row> {
    const reader = this.infos.within(transaction);
    if (id) return reader.get(scope, id);
    if (!name) return this.getDefault(scope, transaction);
    const named = { name } as FindOptionsWhere<Row>;
    const known = await reader.find(scope, named);
    if (known !== null) return known;
    await advisoryLock(transaction, this.kind.type, tenantIdOf(scope), name);
    return (
      (await reader.find(scope, named)) ?? this.saveIn(transaction, scope, this.plain(name, false))
    );
  }

  /** Those that some device or asset has. */
  listInUse(scope: Scope): Promise<Row[]> {
    const table = this.memberTable;
    const id = Raw((own) => `EXISTS (SELECT FROM ${table} WHERE ${table}_profile_id = ${own})`);
    return this.infos.list(scope, { id } as FindOptionsWhere<Row>);
  }

  /** The fields that only this type of profile has, for one that is made unasked. */
  protected abstract plainFields(): Omit<Row, keyof Profile>;

  /** Refuses a save by throwing. */
  protected check?(
    transaction: Transaction,
    scope: Scope,
    draft: ProfileDraft<Row>,
    old: Row | undefined,
  ): Promise<void>;

  private saveIn(transaction: Transaction, scope: Scope, draft: ProfileDraft<Row>): Promise<Row> {
    const given = draft as unknown as Profile;
    const { defaultRuleChainId: chainId, defaultDashboardId, defaultQueueName: queue } = given;
    return this.write(transaction, scope, draft, async (old) => {
      const tenantId = tenantIdOf(scope);
      if (chainId)
        await this.directory.authorize(
          scope,
          { entityType: 'RULE_CHAIN', id: chainId },
          'read',
          transaction,
        );
      if (defaultDashboardId) {
        await new EntityReader(dashboardKind, transaction).get(scope, defaultDashboardId);
      }
      if (
        queue &&
        !(await this.routes.read(transaction, scope)).some(({ name }) => name === queue)
      ) {
        const { label } = this.kind;
        throw new BadInputError(`${label} is referencing to non-existent queue ${queue}!`);
      }
      await this.check?.(transaction, scope, draft, old);
      const isDefault = this.staysDefault(old, given.isDefault);
      return { ...draft, tenantId, isDefault } as unknown as Fields<Row>;
    });
  }

  private plain(name: string, isDefault: boolean): ProfileDraft<Row> {
    const shared: ProfileDraft<Profile> = {
      name,
      description: `Default ${this.kind.label.toLowerCase()}`,
      image: null,
      isDefault,
      defaultRuleChainId: null,
      defaultDashboardId: null,
      defaultQueueName: null,
    };
    return { ...shared, ...this.plainFields() } as unknown as ProfileDraft<Row>;
  }
}
