import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import { Any } from 'typeorm';
import { EntityService, Persistence } from '../common/entity-service.js';
import { type Scope, systemScope, tenantIdOf } from '../common/scope.js';
import type { Fields, Target } from '../common/table.js';
import { assignmentAction } from '../customers/assignment.js';
import type { Customer } from '../customers/customer.js';
import { CustomerService } from '../customers/customer.service.js';
import { recordLinks } from '../resources/references.js';
import { type CarriedResource, ResourceTransfer } from '../resources/resource-transfer.js';
import { type Dashboard, dashboardKind } from './dashboard.js';

export interface DashboardDraft
  extends Target, Omit<Fields<Dashboard>, 'tenantId' | 'customerIds'> {
  readonly customerIds: readonly Uuid[];
  /** Those of an export. They are imported with it. */
  readonly resources?: readonly CarriedResource[] | null;
}

/** `set` also unassigns every customer that is not named. */
export type Assignment = 'add' | 'remove' | 'set';

const TITLES = systemScope("titles of a dashboard's customers");

@Injectable()
export class DashboardService extends EntityService<Dashboard> {
  constructor(
    persistence: Persistence,
    private readonly customers: CustomerService,
    private readonly transfer: ResourceTransfer,
  ) {
    super(dashboardKind, persistence);
    customers.onDelete((transaction, scope, customer) =>
      this.unassignAll(transaction, scope, customer),
    );
  }

  /** Customers that the tenant does not have are left out, so that an export from elsewhere imports. */
  async save(scope: Scope, { resources, ...given }: DashboardDraft): Promise<Dashboard> {
    const imported = await this.transfer.prepareImport(scope, given, resources ?? []);
    const moved = await this.transfer.prepareImage(scope, given.image, `${given.title} dashboard`);
    return this.database.transaction(async (transaction) => {
      const saved = await this.write(transaction, scope, given, async () => {
        const draft = await imported(transaction);
        const known = await this.customers.within(transaction).byIds(scope, draft.customerIds);
        return {
          ...draft,
          image: (await moved(transaction)) ?? draft.image,
          tenantId: tenantIdOf(scope),
          customerIds: known.map(({ id }) => id),
        };
      });
      await recordLinks(transaction, saved.id, [saved.image, saved.configuration]);
      return saved;
    });
  }

  /** Null among the `customerIds` means the public customer. */
  assign(
    scope: Scope,
    id: Uuid,
    how: Assignment,
    customerIds: readonly (Uuid | null)[],
  ): Promise<Dashboard> {
    return this.database.transaction(async (transaction) => {
      const type = how === 'remove' ? 'UNASSIGNED_FROM_CUSTOMER' : 'ASSIGNED_TO_CUSTOMER';
      this.attempt(transaction, scope, type, { id });
      const named: Customer[] = [];
      for (const each of customerIds)
        named.push(await this.customers.choose(transaction, scope, each));
      let dashboard = await this.within(transaction).lock(scope, id, 'update');
      const held = await this.customers.within(transaction).byIds(scope, dashboard.customerIds);
      const namedIds = new Set(named.map((customer) => customer.id));
      for (const customer of [...held, ...named]) {
        const isShown = namedIds.has(customer.id) ? how !== 'remove' : how !== 'set';
        dashboard = await this.show(transaction, scope, dashboard, customer, isShown);
      }
      return dashboard;
    });
  }

  /** By id. A customer learns only of itself. */
  async customersOf(scope: Scope, dashboards: readonly Dashboard[]): Promise<Map<Uuid, Customer>> {
    const ids = dashboards.flatMap(({ customerIds }) => customerIds);
    const customers = await this.customers.byIds(scope.kind === 'sysadmin' ? TITLES : scope, ids);
    return new Map(customers.map((customer) => [customer.id, customer]));
  }

  private async show(
    transaction: Transaction,
    scope: Scope,
    dashboard: Dashboard,
    customer: Customer,
    isShown: boolean,
  ): Promise<Dashboard> {
    if (dashboard.customerIds.includes(customer.id) === isShown) return dashboard;
    const others = dashboard.customerIds.filter((id) => id !== customer.id);
    const customerIds = isShown ? [...others, customer.id] : others;
    const action = assignmentAction(isShown ? 'assigned' : 'unassigned', dashboard.id, customer);
    return this.amend(transaction, scope, dashboard, { customerIds }, action);
  }

  private async unassignAll(
    transaction: Transaction,
    scope: Scope,
    { id, tenantId }: Customer,
  ): Promise<void> {
    const rows = await transaction.query<{ id: Uuid }>(
      `UPDATE dashboard SET customer_ids = customer_ids - $1::text, version = version + 1
       WHERE tenant_id = $2 AND customer_ids ? $1 RETURNING id`,
      [id, tenantId],
    );
    if (!this.changes.isFollowed('entity')) return;
    const changed = { id: Any(rows.map((row) => row.id)) };
    for (const after of await transaction.manager.findBy(dashboardKind.table, changed)) {
      const before = {
        ...after,
        customerIds: [...after.customerIds, id],
        version: after.version - 1,
      };
      this.changes.publishEntity(
        transaction,
        scope,
        dashboardKind,
        { before, after },
        'UNASSIGNED_FROM_CUSTOMER',
      );
    }
  }
}
