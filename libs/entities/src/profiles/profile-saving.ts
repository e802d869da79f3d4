// What the services of device profiles and asset profiles share.
import type { Transaction } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import { type FindOptionsWhere, Raw } from 'typeorm';
import type { AuditAction } from '../common/changes.js';
import { getDefault, staysDefault } from '../common/defaults.js';
import type { EntityKind } from '../common/entity-kind.js';
import type { EntityService } from '../common/entity-service.js';
import { advisoryLock } from '../common/locks.js';
import { type Scope, tenantIdOf } from '../common/scope.js';
import type { Fields, Target } from '../common/table.js';
import type { EntityDirectory } from '../entity-directory.js';
import type { QueueRoutes } from '../queues/tenant-queues.js';
import type { ResourceTransfer } from '../resources/resource-transfer.js';
import type { Profile } from './profile.js';

export type ProfileDraft<Row> = Target & Omit<Fields<Row>, 'tenantId'>;

export interface ProfileService<Row extends Profile> extends EntityService<Row> {
  /** A profile that has only a name. */
  createBlank(
    transaction: Transaction,
    scope: Scope,
    name: string,
    isDefault: boolean,
  ): Promise<Row>;
}

export const IMPLIED: AuditAction = { type: 'ADDED', isImplied: true };

export function blankProfile(
  { label }: Pick<EntityKind<Profile>, 'label'>,
  name: string,
  isDefault: boolean,
): ProfileDraft<Profile> {
  return {
    name,
    description: `Default ${label.toLowerCase()}`,
    image: null,
    isDefault,
    defaultRuleChainId: null,
    defaultDashboardId: null,
    defaultQueueName: null,
  };
}

/** Refuses a draft that names a rule chain, a dashboard or a queue that the scope does not have. */
export async function profileFields(
  transaction: Transaction,
  scope: Scope,
  { label, directory, routes }: { label: string; directory: EntityDirectory; routes: QueueRoutes },
  draft: ProfileDraft<Profile>,
  old: Profile | undefined,
): Promise<Fields<Profile>> {
  const tenantId = tenantIdOf(scope);
  for (const [entityType, id] of [
    ['RULE_CHAIN', draft.defaultRuleChainId],
    ['DASHBOARD', draft.defaultDashboardId],
  ] as const) {
    if (id) await directory.authorize(scope, { entityType, id }, 'read', transaction);
  }
  const queue = draft.defaultQueueName;
  if (queue && !(await routes.read(transaction, scope)).some(({ name }) => name === queue)) {
    throw new BadInputError(`${label} is referencing to non-existent queue ${queue}!`);
  }
  return { ...draft, tenantId, isDefault: staysDefault(old, draft.isDefault) };
}

/** Runs `save` in a transaction, with a link in place of an image that the draft holds as a data URL. */
export async function saveWithImage<Row extends Profile>(
  profiles: EntityService<Row>,
  transfer: ResourceTransfer,
  scope: Scope,
  draft: ProfileDraft<Profile>,
  save: (transaction: Transaction, image: string | null) => Promise<Row>,
): Promise<Row> {
  const title = `${draft.name} ${profiles.kind.label.toLowerCase()}`;
  const moved = await transfer.prepareImage(scope, draft.image, title);
  return profiles.database.transaction(async (transaction) => {
    profiles.attempt(transaction, scope, draft.id ? 'UPDATED' : 'ADDED', draft);
    return save(transaction, (await moved(transaction)) ?? draft.image);
  });
}

/** By id if there is one; otherwise by name, made if missing; otherwise the default. */
export async function chooseProfile<Row extends Profile>(
  profiles: ProfileService<Row>,
  transaction: Transaction,
  scope: Scope,
  id: Uuid | null,
  name: string | null,
): Promise<Row> {
  const reader = profiles.infos.within(transaction);
  if (id) return reader.get(scope, id);
  if (!name) return getDefault(profiles, scope, transaction);
  const named = { name } as FindOptionsWhere<Row>;
  const known = await reader.find(scope, named);
  if (known !== null) return known;
  await advisoryLock(transaction, profiles.kind.type, tenantIdOf(scope), name);
  return (await reader.find(scope, named)) ?? profiles.createBlank(transaction, scope, name, false);
}

/** Those that some row of the table has. */
export function profilesInUse<Row extends Profile>(
  { infos }: EntityService<Row>,
  scope: Scope,
  table: 'device' | 'asset',
): Promise<Row[]> {
  const id = Raw((own) => `EXISTS (SELECT FROM ${table} WHERE ${table}_profile_id = ${own})`);
  return infos.list(scope, { id } as FindOptionsWhere<Row>);
}
