import { Body, Controller, Delete, Get, Post, Query, Req } from '@nestjs/common';
import {
  AccountService,
  mapPage,
  type Page,
  type Scope,
  TenantService,
  type UserDraft,
  UserService,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Allow, IdParam, Returns, Scoped } from '../rest/decorators.js';
import { pageOf, type PageQuery, pageQuery } from '../rest/paging.js';
import { type UserJson, userJson, userSchema } from './user.schema.js';

const linkInfo = z.object({ value: z.string(), ttlMs: z.number() });

@Controller('api')
export class UserController {
  constructor(
    private readonly users: UserService,
    private readonly accounts: AccountService,
    private readonly tenants: TenantService,
  ) {}

  @Post('user')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(userSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: userSchema }) draft: UserDraft,
  ): Promise<UserJson> {
    return userJson(await this.users.save(scope, draft));
  }

  @Get('user/:userId')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(userSchema)
  async get(@Scoped() scope: Scope, @IdParam('userId') id: Uuid): Promise<UserJson> {
    const user = await this.users.get(scope, id);
    const { isActivated, lastLoginTime } = await this.accounts.status(scope, id);
    const additionalInfo = {
      ...user.additionalInfo,
      userCredentialsEnabled: isActivated,
      userActivated: isActivated,
      lastLoginTs: lastLoginTime,
    };
    return userJson({ ...user, additionalInfo });
  }

  @Delete('user/:userId')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  delete(@Scoped() scope: Scope, @IdParam('userId') id: Uuid): Promise<void> {
    return this.users.delete(scope, id);
  }

  @Get('user/:userId/activationLink')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  async activationLink(
    @Scoped() scope: Scope,
    @IdParam('userId') id: Uuid,
    @Req() request: FastifyRequest,
  ): Promise<string> {
    return (await this.activationLinkInfo(scope, id, request)).value;
  }

  @Get('user/:userId/activationLinkInfo')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(linkInfo)
  async activationLinkInfo(
    @Scoped() scope: Scope,
    @IdParam('userId') id: Uuid,
    @Req() { protocol, host }: FastifyRequest,
  ): Promise<z.input<typeof linkInfo>> {
    const { token, ttlMs } = await this.accounts.activationToken(scope, id);
    return { value: `${protocol}://${host}/api/noauth/activate?activateToken=${token}`, ttlMs };
  }

  @Get('users')
  @Allow('TENANT_ADMIN')
  @Returns(pageOf(userSchema))
  async page(
    @Scoped() scope: Scope,
    @Query({ schema: pageQuery }) link: PageQuery,
  ): Promise<Page<UserJson>> {
    return mapPage(await this.users.page(scope, link), userJson);
  }

  @Get('tenant/:tenantId/users')
  @Allow('SYS_ADMIN')
  @Returns(pageOf(userSchema))
  async pageOfTenant(
    @Scoped() scope: Scope,
    @IdParam('tenantId') tenantId: Uuid,
    @Query({ schema: pageQuery }) link: PageQuery,
  ): Promise<Page<UserJson>> {
    await this.tenants.get(scope, tenantId);
    return mapPage(await this.users.page(scope, link, { tenantId }), userJson);
  }
}
