import { Controller, Get, Param, Post, Query, Req, Res } from '@nestjs/common';
import { ApiParam } from '@nestjs/swagger';
import { type ClientInfo, DomainService, OAuth2ClientService } from '@thornbill/entities';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { type LoginAnswer, loginAnswer } from '../auth/logins.js';
import { Client, Public, Returns } from '../rest/decorators.js';
import { uuid } from '../rest/schemas.js';
import { loginButton, loginButtonOf } from './oauth2.schema.js';
import { SignOn } from './sign-on.js';

const buttonQuery = z.object({
  pkgName: z.string().optional().describe('A mobile app, of which there is none.'),
  oauth2ClientId: uuid
    .optional()
    .describe("Adds this client to the domain's, for a tenant's link."),
});

@Controller()
export class SignOnController {
  constructor(
    private readonly signOn: SignOn,
    private readonly domains: DomainService,
    private readonly clients: OAuth2ClientService,
  ) {}

  @Post('api/noauth/oauth2Clients')
  @Public()
  @Returns(z.array(loginButton))
  async buttons(
    @Req() { host }: FastifyRequest,
    @Query({ schema: buttonQuery }) { pkgName, oauth2ClientId: id }: z.output<typeof buttonQuery>,
  ): Promise<z.input<typeof loginButton>[]> {
    if (pkgName !== undefined) return [];
    const shown = (await this.domains.clientsAt(host)).filter(
      ({ configuration: { platforms } }) => !platforms?.length || platforms.includes('WEB'),
    );
    const linked = id === undefined ? null : await this.clients.byId(id);
    if (linked === null || (await this.domains.isSwitchedOff(linked)))
      return shown.map(loginButtonOf);
    return [linked, ...shown.filter((client) => client.id !== id)].map(loginButtonOf);
  }

  @Get('oauth2/authorization/:oauth2ClientId')
  @Public()
  start(
    @Param('oauth2ClientId', { schema: z.string() }) id: string,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.signOn.start(reply, id.toLowerCase());
  }

  @Get('login/oauth2/code')
  @Public()
  finish(@Res() reply: FastifyReply): Promise<void> {
    return this.signOn.finish(reply);
  }

  @Get('login/oauth2/code/:oauth2ClientId')
  @Public()
  @ApiParam({ name: 'oauth2ClientId', type: String })
  finishAtOwnAddress(@Res() reply: FastifyReply): Promise<void> {
    return this.signOn.finish(reply);
  }

  /** Trades the cookie that a finished sign-in has left for tokens, or tells why it failed. */
  @Post('api/noauth/oauth2/login')
  @Public()
  @Returns(loginAnswer)
  collect(
    @Res({ passthrough: true }) reply: FastifyReply,
    @Client() browser: ClientInfo,
  ): Promise<LoginAnswer> {
    return this.signOn.collect(reply, browser);
  }
}
