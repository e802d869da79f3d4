import { Body, Controller, Delete, Get, Post, Put, Query } from '@nestjs/common';
import {
  apiJson,
  type Domain,
  domainKind,
  DomainService,
  OAuth2ClientService,
  type Page,
  type Scope,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { Allow, IdParam, Returns, Scoped } from '../rest/decorators.js';
import { pageOf, type PageQuery, pageQuery } from '../rest/paging.js';
import { idList, uuid } from '../rest/schemas.js';
import { clientInfoJson, domainInfoSchema, domainSchema } from './oauth2.schema.js';

const saveQuery = z.object({ oauth2ClientIds: idList.optional() });
const clientIds = z.array(uuid).max(1000);

type DomainInfo = z.input<typeof domainInfoSchema>;

@Controller('api/domain')
export class DomainController {
  constructor(
    private readonly domains: DomainService,
    private readonly clients: OAuth2ClientService,
  ) {}

  @Post()
  @Allow('SYS_ADMIN')
  @Returns(domainSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: domainSchema }) draft: z.output<typeof domainSchema>,
    @Query({ schema: saveQuery }) { oauth2ClientIds }: z.output<typeof saveQuery>,
  ): Promise<z.input<typeof domainSchema>> {
    return apiJson(domainKind, await this.domains.save(scope, draft, oauth2ClientIds));
  }

  @Put(':domainId/oauth2Clients')
  @Allow('SYS_ADMIN')
  async setClients(
    @Scoped() scope: Scope,
    @IdParam('domainId') id: Uuid,
    @Body({ schema: clientIds }) ids: Uuid[],
  ): Promise<void> {
    await this.domains.setClients(scope, id, ids);
  }

  @Get('infos')
  @Allow('SYS_ADMIN')
  @Returns(pageOf(domainInfoSchema))
  async page(
    @Scoped() scope: Scope,
    @Query({ schema: pageQuery }) link: PageQuery,
  ): Promise<Page<DomainInfo>> {
    const page = await this.domains.page(scope, link);
    return { ...page, data: await this.infosOf(scope, page.data) };
  }

  @Get('info/:domainId')
  @Allow('SYS_ADMIN')
  @Returns(domainInfoSchema)
  async get(@Scoped() scope: Scope, @IdParam('domainId') id: Uuid): Promise<DomainInfo> {
    const [info] = await this.infosOf(scope, [await this.domains.get(scope, id)]);
    return info as DomainInfo;
  }

  @Delete(':domainId')
  @Allow('SYS_ADMIN')
  delete(@Scoped() scope: Scope, @IdParam('domainId') id: Uuid): Promise<void> {
    return this.domains.delete(scope, id);
  }

  private async infosOf(scope: Scope, domains: readonly Domain[]): Promise<DomainInfo[]> {
    const clients = await this.clients.infos.byIds(
      scope,
      domains.flatMap((domain) => domain.clientIds),
    );
    return domains.map((domain) => ({
      ...apiJson(domainKind, domain),
      oauth2ClientInfos: clients
        .filter(({ id }) => domain.clientIds.includes(id))
        .map(clientInfoJson),
    }));
  }
}
