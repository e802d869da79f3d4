import { Injectable } from '@nestjs/common';
import {
  type Account,
  AccountLinks,
  AccountService,
  type Caller,
  type ClientInfo,
  hasExpired,
  LoginSessions,
  type NewSession,
  type OAuth2Client,
  OAuth2ClientService,
  PASSWORD_SETTINGS,
  passwordProblem,
  PENDING_LOGINS,
  type PendingLogin,
  SecondFactors,
  SecuritySettings,
  systemScope,
  TOKEN_SETTINGS,
  TWO_FACTOR_SETTINGS,
  type User,
  userScope,
} from '@thornbill/entities';
import { NULL_ID, type Uuid } from '@thornbill/model';
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { loginButtonOf } from '../oauth2/oauth2.schema.js';
import { ApiError, ErrorCode, toApiError, unauthenticated } from '../rest/api-error.js';
import { INACTIVE, type InSession, type TokenPair, tokenPair, Tokens } from './tokens.js';

export const loginAnswer = z.union([
  tokenPair,
  z.object({ token: z.string(), scope: z.enum(PENDING_LOGINS) }),
]);
export type LoginAnswer = z.output<typeof loginAnswer>;

const EXPIRED_PASSWORD = systemScope('expired password');
const USED_BEFORE = 'This login has already been used. Log in again';

/** Every way to a session leads through here, so that none gets round a second factor or a provider. */
@Injectable()
export class Logins {
  constructor(
    private readonly tokens: Tokens,
    private readonly sessions: LoginSessions,
    private readonly accounts: AccountService,
    private readonly links: AccountLinks,
    private readonly factors: SecondFactors,
    private readonly providers: OAuth2ClientService,
    private readonly settings: SecuritySettings,
  ) {}

  /** For an account whose password this is. */
  async byPassword(account: Account, password: string, client: ClientInfo): Promise<LoginAnswer> {
    const user = inNewSession(account);
    return this.auditingRefusal(user, client, async () => {
      await this.requireAdmissible(account, null);
      await this.requireGoodPassword(account, password);
      return (await this.nextStep(user, null)) ?? this.complete(user, client);
    });
  }

  /** For an account whose password has just been set. The audit log has that entry, and gets no other. */
  async byNewPassword(account: Account, client: ClientInfo): Promise<LoginAnswer> {
    const user = inNewSession(account);
    await this.requireAdmissible(account, null);
    return (await this.nextStep(user, null)) ?? this.open(user, client, null);
  }

  /** `sessionId` stands for the provider's answer, which is good once. */
  async byProvider(
    account: Account,
    provider: OAuth2Client,
    sessionId: Uuid,
    client: ClientInfo,
  ): Promise<LoginAnswer> {
    const { refreshTokenExpTime } = await this.settings.read(TOKEN_SETTINGS);
    const endTime = Date.now() + refreshTokenExpTime * 1000;
    const user = inNewSession(account, { id: sessionId, providerId: provider.id, endTime });
    return this.auditingRefusal(user, client, async () => {
      await this.requireAdmissible(account, provider);
      return (await this.nextStep(user, provider)) ?? this.complete(user, client);
    });
  }

  /** The last step, once nothing more is asked of the user. */
  async complete(user: InSession, client: ClientInfo): Promise<TokenPair> {
    const provider = await this.providerOf(user);
    // It may have become required while the user looked for a code.
    await this.requireProvider(user, provider);
    const pair = await this.open(user, client, provider);
    await this.accounts.recordLogin(user, client, provider?.title);
    return pair;
  }

  async asVisitor(visitor: User): Promise<TokenPair> {
    return (await this.tokens.issue({ ...visitor, session: { id: randomUUID(), epoch: 0 } })).pair;
  }

  /** It lasts no longer than the administrator's own session could. */
  async asAnother(caller: Caller, userId: Uuid, client: ClientInfo): Promise<TokenPair> {
    const { session } = caller;
    if (session) await this.requireRenewable({ ...caller, session });
    const account = await this.accounts.impersonate(userScope(caller), userId);
    const { providerId, endTime } = session ?? {};
    return this.open(inNewSession(account, { providerId, endTime }), client, null);
  }

  async refresh(refreshToken: string, client: ClientInfo): Promise<TokenPair> {
    const user = await this.tokens.userOf(refreshToken, 'refresh');
    if (user.id === NULL_ID) return (await this.tokens.issue(user)).pair;
    return this.renew(user, client);
  }

  /**
   * New tokens for the caller's session. `change` runs only if it may have them, and gives the
   * user's account if it revokes all its tokens.
   */
  async renew(
    user: InSession,
    client: ClientInfo,
    change?: () => Promise<Account | undefined>,
  ): Promise<TokenPair> {
    await this.requireRenewable(user);
    const epoch = (await change?.())?.credentials.tokenEpoch ?? user.session.epoch;
    const renewed = { ...user, session: { ...user.session, epoch } };
    const { pair, expiryTime } = await this.tokens.issue(renewed);
    await this.sessions.renew(listed(renewed, client, null, expiryTime));
    return pair;
  }

  async auditingRefusal<Result>(
    user: User,
    client: ClientInfo,
    step: () => Promise<Result>,
  ): Promise<Result> {
    try {
      return await step();
    } catch (error) {
      const refusal = toApiError(error);
      if (refusal.status < 500) await this.accounts.recordRefusal(user, client, refusal);
      throw error;
    }
  }

  private async open(
    user: InSession,
    client: ClientInfo,
    provider: OAuth2Client | null,
  ): Promise<TokenPair> {
    const { pair, expiryTime } = await this.tokens.issue(user);
    if (!(await this.sessions.open(listed(user, client, provider, expiryTime))))
      throw unauthenticated(USED_BEFORE);
    return pair;
  }

  private async nextStep(
    user: InSession,
    provider: OAuth2Client | null,
  ): Promise<LoginAnswer | undefined> {
    const scope = await this.pendingOf(user, provider);
    const settings = scope && (await this.settings.read(TWO_FACTOR_SETTINGS));
    if (scope === undefined || settings === undefined) return undefined;
    const seconds = settings.totalAllowedTimeForVerification;
    return { token: await this.tokens.issuePending(user, scope, seconds), scope };
  }

  /** Who enforces a second factor has also chosen the system's providers, but not a tenant's. */
  private async pendingOf(
    user: User,
    provider: OAuth2Client | null,
  ): Promise<PendingLogin | undefined> {
    if ((await this.factors.of(user)).length > 0) return 'PRE_VERIFICATION_TOKEN';
    const isEnforced = provider?.tenantId !== null && (await this.factors.isEnforcedFor(user));
    return isEnforced ? 'MFA_CONFIGURATION_TOKEN' : undefined;
  }

  private async providerOf({ session: { providerId } }: InSession): Promise<OAuth2Client | null> {
    if (providerId === undefined) return null;
    const provider = await this.providers.byId(providerId);
    if (provider === null) throw unauthenticated('The provider of this login has been removed');
    return provider;
  }

  /** Refuses a session that whoever opened it could not open the same way today. */
  private async requireRenewable(user: InSession): Promise<void> {
    const opener = user.impersonator ? await this.sessions.userOf(user.impersonator.id) : user;
    if (opener === null) throw unauthenticated(INACTIVE);
    const provider = await this.providerOf(user);
    await this.requireProvider(opener, provider);
    if ((await this.pendingOf(opener, provider)) === 'MFA_CONFIGURATION_TOKEN')
      throw unauthenticated('A second factor is now required. Log in again');
  }

  private async requireAdmissible(
    { user, credentials }: Account,
    provider: OAuth2Client | null,
  ): Promise<void> {
    if (!credentials.enabled) throw unauthenticated(INACTIVE);
    await this.requireProvider(user, provider);
  }

  private async requireProvider(user: User, provider: OAuth2Client | null): Promise<void> {
    const required = await this.providers.requiredOf(user);
    if (required.length === 0 || required.some(({ id }) => id === provider?.id)) return;
    const details = { providers: required.map(loginButtonOf) };
    const names = details.providers.map(({ name }) => name).join(' or ');
    throw new ApiError(401, ErrorCode.authentication, `You must sign in with ${names}`, details);
  }

  private async requireGoodPassword(
    { user, credentials }: Account,
    password: string,
  ): Promise<void> {
    const { passwordPolicy: policy } = await this.settings.read(PASSWORD_SETTINGS);
    const problem = policy.forceUserToResetPasswordIfNotValid && passwordProblem(policy, password);
    if (!problem && !hasExpired(policy, credentials)) return;
    const { token: resetToken } = await this.links.issue(EXPIRED_PASSWORD, user.id, 'reset');
    throw problem
      ? new ApiError(401, ErrorCode.passwordViolation, `Choose a new password. ${problem}`, {
          resetToken,
        })
      : new ApiError(401, ErrorCode.credentialsExpired, 'User password expired!', { resetToken });
  }
}

function inNewSession(
  { user, credentials }: Account,
  session: Partial<InSession['session']> = {},
): InSession {
  return { ...user, session: { id: randomUUID(), epoch: credentials.tokenEpoch, ...session } };
}

function listed(
  { id: userId, session, impersonator }: InSession,
  client: ClientInfo,
  provider: OAuth2Client | null,
  expiryTime: number,
): NewSession {
  return {
    ...client,
    id: session.id,
    userId,
    tokenEpoch: session.epoch,
    expiryTime,
    providerName: provider?.title ?? null,
    impersonatorName: impersonator?.email ?? null,
  };
}
