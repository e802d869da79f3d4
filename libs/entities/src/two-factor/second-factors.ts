import { Injectable } from '@nestjs/common';
import { MS_IN } from '@thornbill/conditions';
import { Database, type Sql, type Transaction } from '@thornbill/database';
import { BadInputError, type Uuid } from '@thornbill/model';
import { Actions } from '../audit/actions.js';
import { AccessDeniedError } from '../common/errors.js';
import type { Scope } from '../common/scope.js';
import { AccountService, actionOn } from '../users/account.service.js';
import { SecuritySettings } from '../users/security-settings.js';
import { type Caller, ownSessionOf, type User, userScope } from '../users/user.js';
import { UserService } from '../users/user.service.js';
import { CodeChecks } from './code-checks.js';
import {
  FACTOR_TYPES,
  type FactorType,
  isPrimary,
  type SecondFactor,
  secondFactorTable,
} from './second-factor.js';
import { type Offer, offerOf, TWO_FACTOR_SETTINGS } from './two-factor-settings.js';

/** For this long after it has given a code, a session may change the user's factors. */
const PROOF_LIFE_MS = 10 * MS_IN.MINUTES;

export class ProofNeededError extends Error {
  constructor() {
    super('Confirm with a code of your second factor first');
  }
}

export interface Enrolment extends Pick<SecondFactor, 'type' | 'isDefault' | 'contact'> {
  readonly secrets: readonly string[];
}

/** Who has which second factors. A user's own calls need a session of its own. */
@Injectable()
export class SecondFactors {
  constructor(
    private readonly database: Database,
    private readonly settings: SecuritySettings,
    private readonly codes: CodeChecks,
    private readonly users: UserService,
    private readonly accounts: AccountService,
    private readonly actions: Actions,
  ) {}

  /** Those that the system offers at present. The others are kept, in case it offers them again. */
  async of({ id: userId }: User, sql: Sql = this.database): Promise<SecondFactor[]> {
    const providers = (await this.settings.read(TWO_FACTOR_SETTINGS, sql))?.providers ?? [];
    if (providers.length === 0) return [];
    const factors = (await sql.manager.findBy(secondFactorTable, { userId }))
      .filter(({ type }) => providers.some(({ providerType }) => providerType === type))
      .sort((a, b) => FACTOR_TYPES.indexOf(a.type) - FACTOR_TYPES.indexOf(b.type));
    if (!factors.some(isPrimary)) return [];
    const chosen = factors.find(({ isDefault }) => isDefault) ?? factors[0];
    return factors.map((factor) => ({ ...factor, isDefault: factor === chosen }));
  }

  async ofType(user: User, type: FactorType, sql: Sql = this.database): Promise<SecondFactor> {
    const factor = (await this.of(user, sql)).find((each) => each.type === type);
    if (factor === undefined) throw new BadInputError(`${type} is not set up for this account`);
    return factor;
  }

  async offer(type: FactorType, sql: Sql = this.database): Promise<Offer> {
    return offerOf(await this.settings.read(TWO_FACTOR_SETTINGS, sql), type);
  }

  async isEnforcedFor({ authority, tenantId }: User, sql: Sql = this.database): Promise<boolean> {
    const settings = await this.settings.read(TWO_FACTOR_SETTINGS, sql);
    if (!settings?.enforceTwoFa) return false;
    const {
      type = 'ALL_USERS',
      tenantsIds,
      tenantProfilesIds,
    } = settings.enforcedUsersFilter ?? {};
    if (type !== 'TENANT_ADMINISTRATORS') return type === 'ALL_USERS' || authority === 'SYS_ADMIN';
    if (authority !== 'TENANT_ADMIN' || tenantId === null) return false;
    if (tenantsIds?.length) return tenantsIds.includes(tenantId);
    if (!tenantProfilesIds?.length) return true;
    const ofProfile = 'SELECT FROM tenant WHERE id = $1 AND tenant_profile_id = ANY($2)';
    return (await sql.query(ofProfile, [tenantId, tenantProfilesIds])).length > 0;
  }

  /** Throws unless the code is right. It then never passes again. */
  verify(user: Caller, type: FactorType, code: string): Promise<void> {
    return this.asOwner(user, async (transaction) => {
      const offer = await this.offer(type, transaction);
      const factor = await this.ofType(user, type, transaction);
      const proven = await this.codes.judge(transaction, user, offer, factor, code);
      if (proven instanceof Error) return proven;
      await transaction.manager.save(secondFactorTable, proven);
      return undefined;
    });
  }

  /** Whoever has only stolen a session, or a password, cannot change what guards the account. */
  async requireProof(user: Caller, sql: Sql = this.database): Promise<SecondFactor[]> {
    const { id } = ownSessionOf(user);
    const factors = await this.of(user, sql);
    const since = Date.now() - PROOF_LIFE_MS;
    const isProven = factors.some((each) => each.provenIn === id && (each.provenTime ?? 0) > since);
    if (factors.length > 0 && !isProven) throw new ProofNeededError();
    return factors;
  }

  /** All but backup codes must give a code, to show that they work. */
  enrol(user: Caller, { secrets, ...given }: Enrolment, code: string): Promise<void> {
    return this.asOwner(user, async (transaction) => {
      const offer = await this.offer(given.type, transaction);
      const others = await this.requireProof(user, transaction);
      if (others.some(({ type }) => type === given.type))
        throw new BadInputError('2FA provider is already configured');
      if (others.length === 0 && !isPrimary(given))
        throw new BadInputError('Backup codes need another second factor first');
      const draft: SecondFactor = {
        ...given,
        userId: user.id,
        secrets: secrets.length > 0 ? await this.codes.seal(transaction, secrets) : null,
        usedSteps: [],
        provenIn: null,
        provenTime: null,
      };
      // A typing error in setting up locks nobody out.
      const lenient = { ...offer, maxVerificationFailuresBeforeUserLockout: null };
      const factor = isPrimary(draft)
        ? await this.codes.judge(transaction, user, lenient, draft, code)
        : draft;
      if (factor instanceof Error) return factor;
      await transaction.manager.save(secondFactorTable, factor);
      if (given.isDefault || others.length === 0) await setDefault(transaction, user, given.type);
      return this.record(transaction, user, { added: given.type });
    });
  }

  setDefault(user: Caller, type: FactorType, isDefault: boolean): Promise<void> {
    return this.asOwner(user, async (transaction) => {
      const factor = await this.ofType(user, type, transaction);
      if (factor.isDefault !== isDefault)
        await setDefault(transaction, user, isDefault ? type : null);
      return undefined;
    });
  }

  /** The backup codes go with the last other factor. */
  remove(user: Caller, type: FactorType): Promise<void> {
    return this.asOwner(user, async (transaction) => {
      const { manager } = transaction;
      const { provenIn, provenTime } = await this.ofType(user, type, transaction);
      const left = (await this.requireProof(user, transaction)).filter(
        (each) => each.type !== type,
      );
      const heir = left.find(isPrimary);
      if (heir === undefined && (await this.isEnforcedFor(user, transaction)))
        throw new BadInputError('A second factor is required. Set up another one first');
      const userId = user.id;
      await manager.delete(secondFactorTable, heir ? { userId, type } : { userId });
      // The proof outlasts the factor that gave it, so that backup codes can be replaced.
      if (heir && (provenTime ?? 0) > (heir.provenTime ?? 0))
        await manager.save(secondFactorTable, { ...heir, provenIn, provenTime });
      return this.record(transaction, user, { removed: type });
    });
  }

  /** An administrator's help for somebody else, who has lost its factors. It ends that user's sessions. */
  async reset(scope: Scope, userId: Uuid): Promise<void> {
    await this.database.transaction(async (transaction) => {
      const type = 'CREDENTIALS_UPDATED';
      this.users.attempt(transaction, scope, type, { id: userId });
      const user = await this.users.within(transaction).lock(scope, userId, 'update');
      if (scope.kind === 'customer') throw new AccessDeniedError();
      if ([scope.user?.id, scope.user?.impersonator?.id].includes(userId))
        throw new BadInputError('Only another administrator can reset your second factors');
      await transaction.manager.delete(secondFactorTable, { userId });
      const action = { ...actionOn(user, type), data: { secondFactor: { removed: 'ALL' } } };
      await this.accounts.revoke(transaction, scope, user, action, { failedCodeTimes: [] });
    });
  }

  /** An error that `work` returns is thrown after the commit, so that a failure stays counted. */
  private async asOwner(
    user: Caller,
    work: (transaction: Transaction) => Promise<Error | undefined>,
  ): Promise<void> {
    ownSessionOf(user);
    const refusal = await this.database.transaction(async (transaction) => {
      await this.users.within(transaction).lock(userScope(user), user.id, 'update');
      // Guesses that were sent at once may have waited here while the account was locked.
      await this.accounts.requireEnabled(transaction, user);
      return work(transaction);
    });
    if (refusal) throw refusal;
  }

  private async record(
    transaction: Transaction,
    user: Caller,
    secondFactor: object,
  ): Promise<undefined> {
    const action = { ...actionOn(user, 'CREDENTIALS_UPDATED'), data: { secondFactor } };
    await this.actions.record(transaction, userScope(user), action);
    return undefined;
  }
}

async function setDefault(sql: Sql, { id }: User, type: FactorType | null): Promise<void> {
  await sql.query(
    'UPDATE second_factor SET is_default = type IS NOT DISTINCT FROM $2 WHERE user_id = $1',
    [id, type],
  );
}
