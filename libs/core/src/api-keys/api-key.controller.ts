import { Body, Controller, Delete, Get, Param, Post, Put, Query } from '@nestjs/common';
import {
  apiJson,
  type ApiKey,
  apiKeyKind,
  ApiKeyService,
  isExpired,
  mapPage,
  type Page,
  type Scope,
} from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { z } from 'zod';
import { Allow, EVERYONE, IdParam, Returns, Scoped } from '../rest/decorators.js';
import { pageOf, type PageQuery, pageQuery } from '../rest/paging.js';
import {
  flag,
  name,
  orElse,
  queryFlag,
  readOnly,
  reference,
  requiredReference,
  rightsFields,
  without,
} from '../rest/schemas.js';

const keySchema = z
  .object({
    id: reference,
    createdTime: readOnly(z.number()),
    tenantId: readOnly(requiredReference),
    userId: requiredReference,
    description: name,
    expirationTime: orElse(z.int().min(0), 0),
    enabled: flag,
    ...rightsFields,
    value: readOnly(z.string()),
    expired: readOnly(z.boolean()),
  })
  .transform(without('tenantId', 'value', 'expired'));

type KeyJson = z.input<typeof keySchema>;

function keyJson(key: ApiKey): KeyJson {
  return { ...apiJson(apiKeyKind, key), expired: isExpired(key) };
}

/** Clients send the text bare, or as a JSON string. */
function textOf(body = ''): string {
  try {
    return z.string().parse(JSON.parse(body));
  } catch {
    return body;
  }
}

@Controller('api')
export class ApiKeyController {
  constructor(private readonly keys: ApiKeyService) {}

  @Post('apiKey')
  @Allow(...EVERYONE)
  @Returns(keySchema)
  async save(
    @Scoped() scope: Scope,
    @Body({ schema: keySchema }) draft: z.output<typeof keySchema>,
  ): Promise<KeyJson> {
    return keyJson(await this.keys.save(scope, draft));
  }

  @Get('apiKeys/:userId')
  @Allow(...EVERYONE)
  @Returns(pageOf(keySchema))
  async page(
    @Scoped() scope: Scope,
    @IdParam('userId') userId: Uuid,
    @Query({ schema: pageQuery }) link: PageQuery,
  ): Promise<Page<KeyJson>> {
    return mapPage(await this.keys.pageOfUser(scope, userId, link), keyJson);
  }

  @Put('apiKey/:apiKeyId/description')
  @Allow(...EVERYONE)
  @Returns(keySchema)
  async describe(
    @Scoped() scope: Scope,
    @IdParam('apiKeyId') id: Uuid,
    @Body() body: string,
  ): Promise<KeyJson> {
    return keyJson(await this.keys.change(scope, id, { description: textOf(body) }));
  }

  @Put('apiKey/:apiKeyId/enabled/:enabled')
  @Allow(...EVERYONE)
  @Returns(keySchema)
  async enable(
    @Scoped() scope: Scope,
    @IdParam('apiKeyId') id: Uuid,
    @Param('enabled', { schema: queryFlag }) enabled: boolean,
  ): Promise<KeyJson> {
    return keyJson(await this.keys.change(scope, id, { enabled }));
  }

  @Delete('apiKey/:apiKeyId')
  @Allow(...EVERYONE)
  delete(@Scoped() scope: Scope, @IdParam('apiKeyId') id: Uuid): Promise<void> {
    return this.keys.delete(scope, id);
  }
}
