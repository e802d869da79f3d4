import { Body, Controller, Param, Post, Res, UseFilters } from '@nestjs/common';
import type { Scope, User } from '@thornbill/entities';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Allow, CurrentUser, MEMBERS, Scoped } from '../rest/decorators.js';
import { PlainTextAccessFilter } from '../rest/error-filters.js';
import { entityType, queryInteger, uuid } from '../rest/schemas.js';
import { OLDER_STATUSES, respond } from '../rpc/call-reply.js';
import { EngineCalls } from './engine-calls.js';

const TIMEOUT_MS = 10_000;

const entityPath = z.object({ entityType, entityId: uuid });
const timedPath = entityPath.extend({ timeout: queryInteger(0, 2 ** 31 - 1) });
const queuedPath = timedPath.extend({ queueName: z.string() });

type Path = z.output<typeof entityPath> & Partial<z.output<typeof queuedPath>>;

/** The answer is the body that reaches a "rest call reply" node, or 408 if none does in time. */
@Controller('api/rule-engine')
@UseFilters(PlainTextAccessFilter)
export class EngineCallController {
  constructor(private readonly calls: EngineCalls) {}

  @Post()
  @Allow(...MEMBERS)
  asCaller(
    @Scoped() scope: Scope,
    @CurrentUser() { id }: User,
    @Body() body: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.call(scope, { entityType: 'USER', entityId: id }, body, reply);
  }

  @Post(':entityType/:entityId')
  @Allow(...MEMBERS)
  asEntity(
    @Scoped() scope: Scope,
    @Param({ schema: entityPath }) path: Path,
    @Body() body: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.call(scope, path, body, reply);
  }

  @Post(':entityType/:entityId/:timeout')
  @Allow(...MEMBERS)
  withTimeout(
    @Scoped() scope: Scope,
    @Param({ schema: timedPath }) path: Path,
    @Body() body: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.call(scope, path, body, reply);
  }

  @Post(':entityType/:entityId/:queueName/:timeout')
  @Allow(...MEMBERS)
  onQueue(
    @Scoped() scope: Scope,
    @Param({ schema: queuedPath }) path: Path,
    @Body() body: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.call(scope, path, body, reply);
  }

  private async call(
    scope: Scope,
    { entityType, entityId: id, queueName, timeout: timeoutMs = TIMEOUT_MS }: Path,
    body: string | undefined,
    reply: FastifyReply,
  ): Promise<void> {
    const call = { originator: { entityType, id }, body: body ?? '', timeoutMs, queueName };
    respond(reply, OLDER_STATUSES, await this.calls.call(scope, call));
  }
}
