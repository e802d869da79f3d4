import { Injectable } from '@nestjs/common';
import {
  ApiKeyService,
  type Caller,
  type Impersonator,
  isExpired,
  lesserRights,
  LoginSessions,
  PENDING_LOGINS,
  type PendingLogin,
  SecretKey,
  SecuritySettings,
  type Session,
  TOKEN_SETTINGS,
  type User,
} from '@thornbill/entities';
import { NULL_ID, type Uuid } from '@thornbill/model';
import { createDecoder, createSigner, createVerifier, TokenError } from 'fast-jwt';
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { ApiError, ErrorCode, unauthenticated } from '../rest/api-error.js';

export const tokenPair = z.object({ token: z.string(), refreshToken: z.string() });
export type TokenPair = z.output<typeof tokenPair>;

export type InSession = Caller & { readonly session: Session };

export const WRONG_LOGIN = 'Invalid username or password';
export const INACTIVE = 'User account is not active';

const REFRESH_SCOPE = 'REFRESH_TOKEN';

interface Claims extends Pick<Session, 'epoch' | 'providerId' | 'endTime'> {
  readonly sub: string;
  readonly userId: Uuid;
  readonly sessionId: Uuid;
  readonly exp: number;
  readonly isPublic: boolean;
  readonly scopes: readonly string[];
  readonly impersonator?: Impersonator | undefined;
}

/** Signs tokens, and finds out who is behind a token or an API key. */
@Injectable()
export class Tokens {
  private readonly sign: (claims: object) => string;
  private readonly verify: (token: string) => unknown;

  constructor(
    private readonly sessions: LoginSessions,
    private readonly apiKeys: ApiKeyService,
    private readonly settings: SecuritySettings,
    secretKey: SecretKey,
  ) {
    const key = secretKey.derive('json web tokens', 64);
    this.sign = createSigner({ key, algorithm: 'HS512' });
    this.verify = createVerifier({ key, algorithms: ['HS512'] });
  }

  /** `expiryTime` is the refresh token's. */
  async issue(user: InSession): Promise<{ pair: TokenPair; expiryTime: number }> {
    const { tokenIssuer, tokenExpirationTime, refreshTokenExpTime } =
      await this.settings.read(TOKEN_SETTINGS);
    const refresh = claimsFor(user, tokenIssuer, refreshTokenExpTime);
    const pair = {
      token: this.sign({
        ...claimsFor(user, tokenIssuer, tokenExpirationTime),
        scopes: [user.authority],
        firstName: user.firstName ?? undefined,
        lastName: user.lastName ?? undefined,
        enabled: true,
        tenantId: user.tenantId ?? NULL_ID,
        customerId: user.customerId ?? NULL_ID,
      }),
      refreshToken: this.sign({ ...refresh, scopes: [REFRESH_SCOPE], jti: randomUUID() }),
    };
    return { pair, expiryTime: refresh.exp * 1000 };
  }

  async issuePending(user: InSession, scope: PendingLogin, seconds: number): Promise<string> {
    const { tokenIssuer } = await this.settings.read(TOKEN_SETTINGS);
    return this.sign({ ...claimsFor(user, tokenIssuer, seconds), scopes: [scope] });
  }

  /** Throws unless the token is good at this moment. An access token may be of a pending login. */
  async userOf(token: string, use: 'access' | 'refresh'): Promise<InSession> {
    const claims = this.claimsOf(token);
    if (claims.scopes.includes(REFRESH_SCOPE) !== (use === 'refresh'))
      throw unauthenticated(WRONG_LOGIN);
    const user = await this.holderOf(claims);
    if (user !== null) return user;
    throw use === 'refresh' ? unauthenticated('Token is outdated') : expired();
  }

  /** For a token that `userOf` has accepted. */
  expiryTimeOf(token: string): number {
    return (createDecoder()(token) as Claims).exp * 1000;
  }

  /** For a token that `userOf` has accepted. It may have expired since. */
  async requireUnrevoked(token: string): Promise<Caller> {
    const user = await this.holderOf(createDecoder()(token) as Claims);
    if (user === null) throw expired();
    return user;
  }

  /** The key's owner, with no more rights than the key has. */
  async userOfKey(value: string): Promise<{ user: User; expiryTime: number }> {
    const key = await this.apiKeys.byValue(value);
    if (key === null) throw unauthenticated(WRONG_LOGIN);
    if (isExpired(key)) throw unauthenticated('API key is expired');
    const user = key.enabled ? await this.sessions.userOf(key.userId) : null;
    if (user === null) throw unauthenticated(INACTIVE);
    const expiryTime = key.expirationTime || Infinity;
    return { user: { ...user, ...lesserRights(user, key) }, expiryTime };
  }

  private async holderOf(claims: Claims): Promise<InSession | null> {
    const { sub, userId, sessionId: id, epoch, providerId, endTime, impersonator } = claims;
    const pending = PENDING_LOGINS.find((scope) => claims.scopes.includes(scope));
    if (pending && (await this.sessions.isOpened(id))) return null;
    if (impersonator) {
      const theirs = { id, epoch: impersonator.epoch };
      if ((await this.sessions.userOf(impersonator.id, theirs)) === null) return null;
    }
    const session = { id, epoch, providerId, endTime, pending };
    const user = await (claims.isPublic
      ? this.sessions.visitorOf(sub, id)
      : this.sessions.userOf(userId, session));
    return user && { ...user, impersonator, session };
  }

  private claimsOf(token: string): Claims {
    try {
      return this.verify(token) as Claims;
    } catch (error) {
      const { expired: tooOld, invalidSignature } = TokenError.codes;
      const code = error instanceof TokenError ? error.code : undefined;
      throw code === tooOld || code === invalidSignature ? expired() : unauthenticated(WRONG_LOGIN);
    }
  }
}

function claimsFor(
  { email: sub, id: userId, impersonator, session }: InSession,
  iss: string,
  seconds: number,
): Omit<Claims, 'scopes'> & { iss: string; iat: number } {
  const { id: sessionId, epoch, providerId, endTime } = session;
  const iat = Math.floor(Date.now() / 1000);
  const exp = Math.min(iat + seconds, Math.floor((endTime ?? Infinity) / 1000));
  const isPublic = userId === NULL_ID;
  return {
    sub,
    userId,
    sessionId,
    epoch,
    providerId,
    endTime,
    isPublic,
    impersonator,
    iss,
    iat,
    exp,
  };
}

/** Tells a client to refresh, or else to log in again. */
function expired(): ApiError {
  return new ApiError(401, ErrorCode.tokenExpired, 'Token has expired');
}
