import { Body, Controller, Get, Ip, Post, Req } from '@nestjs/common';
import { AccountService, type Caller, type User, LoginSessions } from '@thornbill/entities';
import { BadInputError, MAX_NAME_LENGTH } from '@thornbill/model';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { unauthenticated } from '../rest/api-error.js';
import { Allow, CurrentUser, EVERYONE, ForReaders, Public, Returns } from '../rest/decorators.js';
import { uuid } from '../rest/schemas.js';
import { type UserJson, userJson, userSchema } from '../users/user.schema.js';
import { credentialOf } from './access-guard.js';
import { LoginLimiter } from './login-limiter.js';
import { type TokenPair, tokenPair, Tokens, WRONG_LOGIN } from './tokens.js';

const login = z.object({ username: z.string().max(MAX_NAME_LENGTH), password: z.string() });
const publicLogin = z.object({ publicId: z.string() });
const refresh = z.object({ refreshToken: z.string() });
const passwordChange = z.object({ currentPassword: z.string(), newPassword: z.string() });

@Controller('api')
export class AuthController {
  constructor(
    private readonly accounts: AccountService,
    private readonly sessions: LoginSessions,
    private readonly tokens: Tokens,
    private readonly limiter: LoginLimiter,
  ) {}

  @Post('auth/login')
  @Public()
  @Returns(tokenPair)
  async logIn(
    @Ip() address: string,
    @Body({ schema: login }) { username, password }: z.output<typeof login>,
  ): Promise<TokenPair> {
    const account = await this.limiter.limit(address, username, () =>
      this.accounts.logIn(username, password, address),
    );
    if (account === null) throw unauthenticated(WRONG_LOGIN);
    return this.tokens.issueFor(account);
  }

  @Post('auth/login/public')
  @Public()
  @Returns(tokenPair)
  async logInAsVisitor(
    @Body({ schema: publicLogin }) { publicId }: z.output<typeof publicLogin>,
  ): Promise<TokenPair> {
    const id = uuid.safeParse(publicId).data;
    const visitor = id === undefined ? null : await this.sessions.visitorOf(id);
    if (visitor === null) throw unauthenticated(WRONG_LOGIN);
    return this.tokens.issue(visitor, 0);
  }

  @Post('auth/token')
  @Public()
  @Returns(tokenPair)
  refresh(
    @Body({ schema: refresh }) { refreshToken }: z.output<typeof refresh>,
  ): Promise<TokenPair> {
    return this.tokens.refresh(refreshToken);
  }

  @Get('auth/user')
  @Allow(...EVERYONE)
  @Returns(userSchema)
  currentUser(@CurrentUser() { impersonator, ...user }: Caller): UserJson {
    return userJson(user);
  }

  @Post('auth/logout')
  @Allow(...EVERYONE)
  @ForReaders(true)
  async logOut(@CurrentUser() user: User, @Req() request: FastifyRequest): Promise<void> {
    const token = credentialOf(request, 'Bearer');
    if (token !== undefined) await this.tokens.logOut(user, token);
  }

  @Post('auth/changePassword')
  @Allow(...EVERYONE)
  @ForReaders(true)
  @Returns(tokenPair)
  async changePassword(
    @CurrentUser() user: Caller,
    @Ip() address: string,
    @Body({ schema: passwordChange })
    { currentPassword, newPassword }: z.output<typeof passwordChange>,
  ): Promise<TokenPair> {
    const account = await this.limiter.limit(address, user.email, () =>
      this.accounts.changePassword(user, currentPassword, newPassword),
    );
    if (account === null) throw new BadInputError("Current password doesn't match!");
    return this.tokens.issueFor(account);
  }
}
