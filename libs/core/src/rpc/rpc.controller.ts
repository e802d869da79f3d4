import { Body, Controller, Delete, Get, Post, Query, Res, UseFilters } from '@nestjs/common';
import { ApiOkResponse } from '@nestjs/swagger';
import { RPC_STATUSES, rpcJson, RpcRecords, type Scope } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Allow, ForOperators, IdParam, MEMBERS, Scoped } from '../rest/decorators.js';
import { PlainTextAccessFilter } from '../rest/error-filters.js';
import { OLDER_STATUSES, respond, sendJson, STATUSES } from './call-reply.js';
import { RestCalls } from './rest-calls.js';
import { pageOf, pageQuery } from '../rest/paging.js';
import { queryFlag } from '../rest/schemas.js';
import { rpcRecordSchema, TakesCall } from './rpc.schema.js';

const replyQuery = z.object({
  acceptText: queryFlag
    .default(false)
    .describe('Gives a reply that is not JSON as text, in place of 406.'),
});
const recordQuery = pageQuery.extend({ rpcStatus: z.enum(RPC_STATUSES).optional() });

@Controller('api')
export class RpcController {
  constructor(
    private readonly calls: RestCalls,
    private readonly records: RpcRecords,
  ) {}

  @Post('rpc/oneway/:deviceId')
  @TakesCall()
  @Allow(...MEMBERS)
  @ForOperators()
  @UseFilters(PlainTextAccessFilter)
  async oneWay(
    @Scoped() scope: Scope,
    @IdParam('deviceId') id: Uuid,
    @Body() body: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    respond(reply, STATUSES, await this.calls.call(scope, id, true, body ?? ''));
  }

  @Post('rpc/twoway/:deviceId')
  @TakesCall()
  @Allow(...MEMBERS)
  @ForOperators()
  @UseFilters(PlainTextAccessFilter)
  async twoWay(
    @Scoped() scope: Scope,
    @IdParam('deviceId') id: Uuid,
    @Body() body: string | undefined,
    @Query({ schema: replyQuery }) { acceptText }: z.output<typeof replyQuery>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    respond(reply, STATUSES, await this.calls.call(scope, id, false, body ?? ''), acceptText);
  }

  @Post('plugins/rpc/oneway/:deviceId')
  @TakesCall()
  @Allow(...MEMBERS)
  @ForOperators()
  @UseFilters(PlainTextAccessFilter)
  async olderOneWay(
    @Scoped() scope: Scope,
    @IdParam('deviceId') id: Uuid,
    @Body() body: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    respond(reply, OLDER_STATUSES, await this.calls.call(scope, id, true, body ?? ''));
  }

  @Post('plugins/rpc/twoway/:deviceId')
  @TakesCall()
  @Allow(...MEMBERS)
  @ForOperators()
  @UseFilters(PlainTextAccessFilter)
  async olderTwoWay(
    @Scoped() scope: Scope,
    @IdParam('deviceId') id: Uuid,
    @Body() body: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    respond(reply, OLDER_STATUSES, await this.calls.call(scope, id, false, body ?? ''));
  }

  @Get('rpc/persistent/device/:deviceId')
  @ApiOkResponse({ standardSchema: pageOf(rpcRecordSchema) })
  @Allow(...MEMBERS)
  async page(
    @Scoped() scope: Scope,
    @IdParam('deviceId') deviceId: Uuid,
    @Query({ schema: recordQuery }) { rpcStatus, ...link }: z.output<typeof recordQuery>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { data, ...totals } = await this.records.page(scope, deviceId, link, rpcStatus);
    sendJson(reply, `{"data":[${data.map(rpcJson).join()}],${JSON.stringify(totals).slice(1)}`);
  }

  @Get('rpc/persistent/:rpcId')
  @ApiOkResponse({ standardSchema: rpcRecordSchema })
  @Allow(...MEMBERS)
  async get(
    @Scoped() scope: Scope,
    @IdParam('rpcId') id: Uuid,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    sendJson(reply, rpcJson(await this.records.get(scope, id)));
  }

  @Delete('rpc/persistent/:rpcId')
  @Allow('TENANT_ADMIN')
  delete(@Scoped() scope: Scope, @IdParam('rpcId') id: Uuid): Promise<void> {
    return this.records.delete(scope, id);
  }
}
