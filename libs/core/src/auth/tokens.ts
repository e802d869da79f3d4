import { Injectable } from '@nestjs/common';
import { AccountService, SecretKey, type User } from '@thornbill/entities';
import { NULL_ID, type Uuid } from '@thornbill/model';
import { createSigner, createVerifier, TokenError } from 'fast-jwt';
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { ApiError, ErrorCode, unauthenticated } from '../rest/api-error.js';

export const tokenPair = z.object({ token: z.string(), refreshToken: z.string() });
export type TokenPair = z.output<typeof tokenPair>;

export const WRONG_LOGIN = 'Invalid username or password';

const ACCESS_TTL_MS = 9000_000;
const REFRESH_TTL_MS = 604_800_000;
const REFRESH_SCOPE = 'REFRESH_TOKEN';
/** Proxies and scripts written for ThingsBoard check it. */
const ISSUER = 'thingsboard.io';

interface Claims {
  readonly userId: Uuid;
  readonly scopes: readonly string[];
}

@Injectable()
export class Tokens {
  private readonly signAccess: (claims: object) => string;
  private readonly signRefresh: (claims: object) => string;
  private readonly verify: (token: string) => unknown;

  constructor(
    private readonly accounts: AccountService,
    secretKey: SecretKey,
  ) {
    const key = secretKey.derive('json web tokens', 64);
    const signing = { key, algorithm: 'HS512', iss: ISSUER } as const;
    this.signAccess = createSigner({ ...signing, expiresIn: ACCESS_TTL_MS });
    this.signRefresh = createSigner({ ...signing, expiresIn: REFRESH_TTL_MS });
    this.verify = createVerifier({ key, algorithms: ['HS512'] });
  }

  issue(user: User): TokenPair {
    const shared = { sub: user.email, userId: user.id, sessionId: randomUUID(), isPublic: false };
    return {
      token: this.signAccess({
        ...shared,
        scopes: [user.authority],
        firstName: user.firstName ?? undefined,
        lastName: user.lastName ?? undefined,
        enabled: true,
        tenantId: user.tenantId ?? NULL_ID,
        customerId: user.customerId ?? NULL_ID,
      }),
      refreshToken: this.signRefresh({ ...shared, scopes: [REFRESH_SCOPE], jti: randomUUID() }),
    };
  }

  /** Read from the database each time, so that a deleted user's tokens stop at once, everywhere. */
  async userOf(token: string, use: 'access' | 'refresh'): Promise<User> {
    const { userId, scopes } = this.claimsOf(token);
    if (scopes.includes(REFRESH_SCOPE) !== (use === 'refresh')) throw unauthenticated(WRONG_LOGIN);
    const user = await this.accounts.userOfToken(userId);
    if (user !== null) return user;
    throw use === 'refresh' ? unauthenticated('Token is outdated') : expired();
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

/** Tells a client to refresh, or else to log in again. */
function expired(): ApiError {
  return new ApiError(401, ErrorCode.tokenExpired, 'Token has expired');
}
