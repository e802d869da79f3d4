import { Body, Controller, Get, Post, Query, Res } from '@nestjs/common';
import {
  AccountService,
  AccountLinks,
  type ClientInfo,
  type LinkPurpose,
} from '@thornbill/entities';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { AccountMail } from '../mail/account-mail.js';
import { ApiError, ErrorCode } from '../rest/api-error.js';
import { Client, Public, Returns } from '../rest/decorators.js';
import { queryFlag } from '../rest/schemas.js';
import { type LoginAnswer, loginAnswer, Logins } from './logins.js';

const activationLink = z.object({ activateToken: z.string() });
const activation = activationLink.extend({ password: z.string() });
const activationOptions = z.object({ sendActivationMail: queryFlag.default(true) });
const resetLink = z.object({ resetToken: z.string() });
const reset = resetLink.extend({ password: z.string() });
const address = z.object({ email: z.string() });

const PAGES: Record<LinkPurpose, { form: string; expired: string; used: string }> = {
  activation: {
    form: '/login/createPassword?activateToken=',
    expired: '/activationLinkExpired',
    used: '/login/activationLinkUsed',
  },
  reset: {
    form: '/login/resetPassword?resetToken=',
    expired: '/passwordResetLinkExpired',
    used: '/login/resetLinkUsed',
  },
};

@Controller('api')
export class PasswordLinkController {
  constructor(
    private readonly accounts: AccountService,
    private readonly links: AccountLinks,
    private readonly logins: Logins,
    private readonly mail: AccountMail,
  ) {}

  @Get('noauth/activate')
  @Public()
  openActivation(
    @Query({ schema: activationLink }) { activateToken }: z.output<typeof activationLink>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.open('activation', activateToken, reply);
  }

  @Post('noauth/activate')
  @Public()
  @Returns(loginAnswer)
  async activate(
    @Client() client: ClientInfo,
    @Body({ schema: activation }) { activateToken, password }: z.output<typeof activation>,
    @Query({ schema: activationOptions })
    { sendActivationMail }: z.output<typeof activationOptions>,
  ): Promise<LoginAnswer> {
    const account = await this.accounts.redeem('activation', activateToken, password);
    if (sendActivationMail)
      this.mail.confirm(account.user, (product) => `Your ${product} account is active`);
    return this.logins.byNewPassword(account, client);
  }

  @Post('noauth/resetPasswordByEmail')
  @Public()
  offerReset(@Body({ schema: address }) { email }: z.output<typeof address>): void {
    this.mail.offerReset(email);
  }

  @Get('noauth/resetPassword')
  @Public()
  openReset(
    @Query({ schema: resetLink }) { resetToken }: z.output<typeof resetLink>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.open('reset', resetToken, reply);
  }

  @Post('noauth/resetPassword')
  @Public()
  async reset(
    @Body({ schema: reset }) { resetToken, password }: z.output<typeof reset>,
  ): Promise<void> {
    const { user } = await this.accounts.redeem('reset', resetToken, password);
    this.mail.confirm(user, (product) => `Your ${product} password has been reset`);
  }

  private async open(purpose: LinkPurpose, token: string, reply: FastifyReply): Promise<void> {
    const link = await this.links.find(purpose, token);
    const { form, expired, used } = PAGES[purpose];
    if (link !== null) await reply.redirect(link.isExpired ? expired : form + token, 303);
    else if (isFromBrowser(reply.request)) await reply.redirect(used, 303);
    else throw new ApiError(409, ErrorCode.badRequest, 'The link is unknown or used');
  }
}

/** Not by `text/html`, which Java's own HTTP client asks for too. */
function isFromBrowser({ headers }: FastifyRequest): boolean {
  return headers.accept?.includes('application/xhtml+xml') === true;
}
