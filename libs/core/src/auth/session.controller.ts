import { Controller, Delete, Get, Query } from '@nestjs/common';
import {
  type Caller,
  type ClientInfo,
  LoginSessions,
  mapPage,
  ownSessionOf,
  type Page,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import {
  Allow,
  Client,
  CurrentUser,
  EVERYONE,
  ForReaders,
  IdParam,
  Returns,
} from '../rest/decorators.js';
import { pageOf, type PageQuery, pageQuery } from '../rest/paging.js';
import { Logins } from './logins.js';
import { type TokenPair, tokenPair } from './tokens.js';

const sessionSchema = z.object({
  id: z.string(),
  isCurrent: z.boolean(),
  createdTime: z.number(),
  renewedTime: z.number().describe('When it last got tokens.'),
  expiryTime: z.number(),
  clientAddress: z.string(),
  userAgent: z.string().nullable(),
  providerName: z.string().nullable().describe('Set for a single sign-on.'),
  impersonatorName: z.string().nullable().describe('The administrator who logged in as the user.'),
});

/** A user's own sessions. */
@Controller('api/auth')
export class SessionController {
  constructor(
    private readonly sessions: LoginSessions,
    private readonly logins: Logins,
  ) {}

  @Get('sessions')
  @Allow(...EVERYONE)
  @Returns(pageOf(sessionSchema))
  async page(
    @CurrentUser() user: Caller,
    @Query({ schema: pageQuery }) link: PageQuery,
  ): Promise<Page<z.input<typeof sessionSchema>>> {
    const newestFirst = { sortProperty: 'renewedTime', sortOrder: 'DESC', ...link } as const;
    return mapPage(await this.sessions.page(user, newestFirst), (session) =>
      sessionSchema.parse({ ...session, isCurrent: session.id === user.session?.id }),
    );
  }

  @Delete('session/:sessionId')
  @Allow(...EVERYONE)
  @ForReaders(true)
  end(@CurrentUser() user: Caller, @IdParam('sessionId') id: Uuid): Promise<void> {
    return this.sessions.endListed(user, id);
  }

  /** The caller's own goes on with the tokens in the answer. */
  @Delete('sessions')
  @Allow(...EVERYONE)
  @ForReaders(true)
  @Returns(tokenPair)
  async endOthers(@CurrentUser() user: Caller, @Client() client: ClientInfo): Promise<TokenPair> {
    const session = ownSessionOf(user);
    return this.logins.renew({ ...user, session }, client, () => this.sessions.endAll(user));
  }
}
