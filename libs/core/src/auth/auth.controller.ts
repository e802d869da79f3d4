import { Body, Controller, Get, Post } from '@nestjs/common';
import {
  type Account,
  AccountService,
  type Caller,
  type ClientInfo,
  LoginSessions,
} from '@thornbill/entities';
import { BadInputError, MAX_NAME_LENGTH } from '@thornbill/model';
import { z } from 'zod';
import { unauthenticated } from '../rest/api-error.js';
import {
  Allow,
  Client,
  CurrentUser,
  EVERYONE,
  ForReaders,
  Public,
  Returns,
} from '../rest/decorators.js';
import { uuid } from '../rest/schemas.js';
import { type UserJson, userJson, userSchema } from '../users/user.schema.js';
import { LoginLimiter } from './login-limiter.js';
import { type LoginAnswer, loginAnswer, Logins } from './logins.js';
import { type TokenPair, tokenPair, WRONG_LOGIN } from './tokens.js';

const login = z.object({ username: z.string().max(MAX_NAME_LENGTH), password: z.string() });
const publicLogin = z.object({ publicId: z.string() });
const refresh = z.object({ refreshToken: z.string() });
const passwordChange = z.object({ currentPassword: z.string(), newPassword: z.string() });

@Controller('api')
export class AuthController {
  constructor(
    private readonly accounts: AccountService,
    private readonly sessions: LoginSessions,
    private readonly logins: Logins,
    private readonly limiter: LoginLimiter,
  ) {}

  @Post('auth/login')
  @Public()
  @Returns(loginAnswer)
  async logIn(
    @Client() client: ClientInfo,
    @Body({ schema: login }) { username, password }: z.output<typeof login>,
  ): Promise<LoginAnswer> {
    const account = await this.limiter.limit(client.clientAddress, username, () =>
      this.accounts.byPassword(username, password, client),
    );
    if (account === null) throw unauthenticated(WRONG_LOGIN);
    return this.logins.byPassword(account, password, client);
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
    return this.logins.asVisitor(visitor);
  }

  @Post('auth/token')
  @Public()
  @Returns(tokenPair)
  refresh(
    @Client() client: ClientInfo,
    @Body({ schema: refresh }) { refreshToken }: z.output<typeof refresh>,
  ): Promise<TokenPair> {
    return this.logins.refresh(refreshToken, client);
  }

  @Get('auth/user')
  @Allow(...EVERYONE)
  @Returns(userSchema)
  currentUser(@CurrentUser() { impersonator, session, ...user }: Caller): UserJson {
    return userJson(user);
  }

  @Post('auth/logout')
  @Allow(...EVERYONE)
  @ForReaders(true)
  async logOut(@CurrentUser() user: Caller): Promise<void> {
    if (user.session) await this.sessions.end(user, user.session.id);
  }

  @Post('auth/changePassword')
  @Allow(...EVERYONE)
  @ForReaders(true)
  @Returns(loginAnswer)
  async changePassword(
    @CurrentUser() user: Caller,
    @Client() client: ClientInfo,
    @Body({ schema: passwordChange })
    { currentPassword, newPassword }: z.output<typeof passwordChange>,
  ): Promise<LoginAnswer> {
    const change = async (): Promise<Account> => {
      const account = await this.limiter.limit(client.clientAddress, user.email, () =>
        this.accounts.changePassword(user, currentPassword, newPassword),
      );
      if (account === null) throw new BadInputError("Current password doesn't match!");
      return account;
    };
    const { session } = user;
    // An API key has passed no second factor.
    if (session === undefined) return this.logins.byNewPassword(await change(), client);
    return this.logins.renew({ ...user, session }, client, change);
  }
}
