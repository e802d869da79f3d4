import { Body, Controller, Get, Ip, Post } from '@nestjs/common';
import { AccountService, type User } from '@thornbill/entities';
import { MAX_NAME_LENGTH } from '@thornbill/model';
import { z } from 'zod';
import { unauthenticated } from '../rest/api-error.js';
import { Allow, CurrentUser, Public, Returns } from '../rest/decorators.js';
import { type UserJson, userJson, userSchema } from '../users/user.schema.js';
import { LoginLimiter } from './login-limiter.js';
import { type TokenPair, tokenPair, Tokens, WRONG_LOGIN } from './tokens.js';

const login = z.object({ username: z.string().max(MAX_NAME_LENGTH), password: z.string() });
const refresh = z.object({ refreshToken: z.string() });
const activation = z.object({ activateToken: z.string(), password: z.string() });

@Controller('api')
export class AuthController {
  constructor(
    private readonly accounts: AccountService,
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
    const user = await this.limiter.limit(address, username, () =>
      this.accounts.logIn(username, password),
    );
    if (user === null) throw unauthenticated(WRONG_LOGIN);
    return this.tokens.issue(user);
  }

  @Post('auth/token')
  @Public()
  @Returns(tokenPair)
  async refresh(@Body({ schema: refresh }) body: z.output<typeof refresh>): Promise<TokenPair> {
    return this.tokens.issue(await this.tokens.userOf(body.refreshToken, 'refresh'));
  }

  @Get('auth/user')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(userSchema)
  currentUser(@CurrentUser() user: User): UserJson {
    return userJson(user);
  }

  @Post('noauth/activate')
  @Public()
  @Returns(tokenPair)
  async activate(
    @Body({ schema: activation }) body: z.output<typeof activation>,
  ): Promise<TokenPair> {
    return this.tokens.issue(await this.accounts.activate(body.activateToken, body.password));
  }
}
