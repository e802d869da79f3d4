import { Controller, Get, Post, Query, Req } from '@nestjs/common';
import {
  AccountService,
  type Caller,
  type ClientInfo,
  NotFoundError,
  type Scope,
  UserService,
  AccountLinks,
  type LinkPurpose,
} from '@thornbill/entities';
import { BadInputError, type Uuid } from '@thornbill/model';
import { Settings } from '@thornbill/runtime';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Logins } from '../auth/logins.js';
import { type TokenPair, tokenPair } from '../auth/tokens.js';
import { AccountMail, LINK_PATHS } from '../mail/account-mail.js';
import {
  Allow,
  Client,
  CurrentUser,
  ForReaders,
  IdParam,
  Returns,
  Scoped,
} from '../rest/decorators.js';
import { publicUrlOf } from '../rest/public-url.js';
import { queryFlag } from '../rest/schemas.js';

const linkInfo = z.object({ value: z.string(), ttlMs: z.number() });
const address = z.object({ email: z.string() });
const enabling = z.object({ userCredentialsEnabled: queryFlag.default(true) });

type LinkInfo = z.input<typeof linkInfo>;

@Controller('api')
export class UserAccessController {
  constructor(
    private readonly users: UserService,
    private readonly accounts: AccountService,
    private readonly links: AccountLinks,
    private readonly logins: Logins,
    private readonly mail: AccountMail,
    private readonly settings: Settings,
  ) {}

  @Get('user/:userId/activationLink')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @ForReaders(false)
  async activationLink(
    @Scoped() scope: Scope,
    @IdParam('userId') id: Uuid,
    @Req() request: FastifyRequest,
  ): Promise<string> {
    return (await this.link(scope, id, 'activation', request)).value;
  }

  @Get('user/:userId/activationLinkInfo')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @ForReaders(false)
  @Returns(linkInfo)
  activationLinkInfo(
    @Scoped() scope: Scope,
    @IdParam('userId') id: Uuid,
    @Req() request: FastifyRequest,
  ): Promise<LinkInfo> {
    return this.link(scope, id, 'activation', request);
  }

  @Get('user/:userId/passwordResetLinkInfo')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @ForReaders(false)
  @Returns(linkInfo)
  resetLinkInfo(
    @Scoped() scope: Scope,
    @IdParam('userId') id: Uuid,
    @Req() request: FastifyRequest,
  ): Promise<LinkInfo> {
    return this.link(scope, id, 'reset', request);
  }

  @Post('user/sendActivationMail')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  async sendActivationMail(
    @Scoped() scope: Scope,
    @Query({ schema: address }) { email }: z.output<typeof address>,
  ): Promise<void> {
    const user = await this.users.findByEmail(scope, email);
    if (user === null) throw new NotFoundError();
    if (!(await this.mail.sendLink(scope, user, 'activation'))) {
      throw new BadInputError('There are no mail settings. Pass on the activation link instead');
    }
  }

  @Get('user/tokenAccessEnabled')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(z.boolean())
  tokenAccessEnabled(): boolean {
    return true;
  }

  @Get('user/:userId/token')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @ForReaders(false)
  @Returns(tokenPair)
  token(
    @CurrentUser() caller: Caller,
    @Client() client: ClientInfo,
    @IdParam('userId') id: Uuid,
  ): Promise<TokenPair> {
    return this.logins.asAnother(caller, id, client);
  }

  @Post('user/:userId/userCredentialsEnabled')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  setEnabled(
    @Scoped() scope: Scope,
    @IdParam('userId') id: Uuid,
    @Query({ schema: enabling }) { userCredentialsEnabled }: z.output<typeof enabling>,
  ): Promise<void> {
    return this.accounts.setEnabled(scope, id, userCredentialsEnabled);
  }

  private async link(
    scope: Scope,
    id: Uuid,
    purpose: LinkPurpose,
    request: FastifyRequest,
  ): Promise<LinkInfo> {
    const { token, ttlMs } = await this.links.issue(scope, id, purpose);
    const origin = publicUrlOf(this.settings, request);
    return { value: origin + LINK_PATHS[purpose] + token, ttlMs };
  }
}
