// What saves of devices and assets share: each has a profile, a name of its own, and perhaps a customer.
import type { Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import type { EntityKind } from '../common/entity-kind.js';
import { type NameConflictPolicy, resolveName } from '../common/name-conflicts.js';
import { homeTenantOf, type Scope } from '../common/scope.js';
import type { Document, Fields, Target } from '../common/table.js';
import type { CustomerService } from '../customers/customer.service.js';
import { chooseProfile, type ProfileService } from './profile-saving.js';
import type { Profile, Profiled } from './profile.js';

export interface ProfiledDraft extends Target {
  readonly name: string;
  /** Names the profile if no id does. */
  readonly type?: string | null;
  readonly label?: string | null;
  readonly customerId?: Uuid | null;
  readonly additionalInfo?: Document | null;
}

export interface Save<Draft, Options = NameConflictPolicy> {
  readonly draft: Draft;
  readonly options?: Options | undefined;
}

type Resolver<ItsProfile> = (
  save: Save<ProfiledDraft>,
  profileId: Uuid | null,
  old: Profiled | undefined,
) => Promise<{ fields: Fields<Profiled>; profile: ItsProfile }>;

/** Turns the drafts of one transaction into fields. It reads each profile and each customer once. */
export function draftResolver<ItsProfile extends Profile>(
  transaction: Transaction,
  scope: Scope,
  kind: EntityKind<Profiled>,
  profiles: ProfileService<ItsProfile>,
  customers: CustomerService,
): Resolver<ItsProfile> {
  const chosenProfiles = new Map<string, ItsProfile>();
  const checkedCustomers = new Set<Uuid>();
  return async ({ draft, options = {} }, profileId, old) => {
    const { name, type = null, label = null, customerId = null, additionalInfo = null } = draft;
    const tenantId = homeTenantOf(scope);
    const key = profileId ?? `named ${type ?? ''}`;
    const profile =
      chosenProfiles.get(key) ??
      (await chooseProfile(profiles, transaction, scope, profileId, type));
    chosenProfiles.set(key, profile);
    if (customerId && customerId !== old?.customerId && !checkedCustomers.has(customerId)) {
      checkedCustomers.add((await customers.choose(transaction, scope, customerId)).id);
    }
    const fields = {
      tenantId,
      customerId,
      name: await resolveName(transaction, kind, { tenantId, id: old?.id, name }, options),
      type: profile.name,
      label,
      additionalInfo,
    };
    return { fields, profile };
  };
}
