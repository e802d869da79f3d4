import { Controller, Delete, Get } from '@nestjs/common';
import { SignOnLinks, type LinkStatus, type Scope } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { ADMINISTRATORS, Allow, IdParam, Returns, Scoped } from '../rest/decorators.js';

/** An administrator's say in who may sign in as a user. */
@Controller('api')
export class SignOnLinkController {
  constructor(private readonly links: SignOnLinks) {}

  @Get('user/:userId/signOn')
  @Allow(...ADMINISTRATORS)
  @Returns(z.object({ isLinked: z.boolean(), hasUnconfirmedAddress: z.boolean() }))
  status(@Scoped() scope: Scope, @IdParam('userId') id: Uuid): Promise<LinkStatus> {
    return this.links.statusOf(scope, id);
  }

  @Delete('user/:userId/signOn')
  @Allow(...ADMINISTRATORS)
  reset(@Scoped() scope: Scope, @IdParam('userId') id: Uuid): Promise<void> {
    return this.links.reset(scope, id);
  }
}
