import { Body, Controller, Delete, Get, Post, Query } from '@nestjs/common';
import {
  CALLBACK_PATH,
  mapPage,
  OAuth2ClientService,
  type Page,
  type Scope,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { ADMINISTRATORS, Allow, IdParam, Returns, Scoped } from '../rest/decorators.js';
import { optionalPageQuery, pageOf, requirePage } from '../rest/paging.js';
import { idList, queryFlag } from '../rest/schemas.js';
import { IdentityProviders } from './identity-providers.js';
import {
  type ClientInfoJson,
  clientInfoJson,
  clientInfoSchema,
  type ClientJson,
  clientJson,
  clientSchema,
} from './oauth2.schema.js';

const byIds = z.object({ clientIds: idList });
const pageOrIds = optionalPageQuery.extend({
  ...byIds.partial().shape,
  includeTenants: queryFlag
    .default(false)
    .describe("Shows the system's administrator tenants' clients too."),
});

@Controller('api/oauth2')
export class OAuth2ClientController {
  constructor(
    private readonly clients: OAuth2ClientService,
    private readonly providers: IdentityProviders,
  ) {}

  /** Asks an issuer for its settings, and refuses one that gives none. */
  @Post('client')
  @Allow(...ADMINISTRATORS)
  @Returns(clientSchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: clientSchema }) body: z.output<typeof clientSchema>,
  ): Promise<ClientJson> {
    const { id, version, title, clientSecret, requiredFor, additionalInfo, ...configuration } =
      body;
    const { issuerUri, authorizationUri } = configuration;
    const tenantId = 'tenantId' in scope ? scope.tenantId : null;
    const old = id === null ? undefined : await this.clients.get(scope, id, 'update');
    // What is registered with a provider stays, and a provider that is down can still be edited.
    const hasOwnCallback =
      old?.configuration.issuerUri === issuerUri
        ? old.hasOwnCallback
        : !(await this.providers.namesItself({ tenantId, configuration })) && tenantId !== null;
    const saved = await this.clients.save(scope, {
      ...{ id, version, clientSecret, requiredFor, additionalInfo, configuration, hasOwnCallback },
      title: title ?? new URL(issuerUri ?? authorizationUri ?? '').host,
    });
    return clientJson(saved);
  }

  @Get('client/infos')
  @Allow(...ADMINISTRATORS)
  @Returns(z.union([pageOf(clientInfoSchema), z.array(clientInfoSchema)]))
  async pageOrList(
    @Scoped() scope: Scope,
    @Query({ schema: pageOrIds })
    { clientIds, includeTenants, ...link }: z.output<typeof pageOrIds>,
  ): Promise<Page<ClientInfoJson> | ClientInfoJson[]> {
    if (clientIds) return this.list(scope, { clientIds });
    const reader = includeTenants ? this.clients.infos : this.clients;
    return mapPage(await reader.page(scope, requirePage(link)), clientInfoJson);
  }

  @Get('client/list')
  @Allow(...ADMINISTRATORS)
  @Returns(z.array(clientInfoSchema))
  async list(
    @Scoped() scope: Scope,
    @Query({ schema: byIds }) { clientIds }: z.output<typeof byIds>,
  ): Promise<ClientInfoJson[]> {
    return (await this.clients.infos.byIds(scope, clientIds)).map(clientInfoJson);
  }

  @Get('client/:oauth2ClientId')
  @Allow(...ADMINISTRATORS)
  @Returns(clientSchema)
  async get(@Scoped() scope: Scope, @IdParam('oauth2ClientId') id: Uuid): Promise<ClientJson> {
    return clientJson(await this.clients.get(scope, id));
  }

  @Delete('client/:oauth2ClientId')
  @Allow(...ADMINISTRATORS)
  delete(@Scoped() scope: Scope, @IdParam('oauth2ClientId') id: Uuid): Promise<void> {
    return this.clients.delete(scope, id);
  }

  @Get('loginProcessingUrl')
  @Allow(...ADMINISTRATORS)
  callbackPath(): string {
    return JSON.stringify(CALLBACK_PATH);
  }
}
