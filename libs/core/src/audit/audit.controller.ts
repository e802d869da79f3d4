import { Controller, Get, Param, Query } from '@nestjs/common';
import { type AuditEntry, AuditLog, mapPage, type Page, type Scope } from '@thornbill/entities';
import type { EntityType, Uuid } from '@thornbill/model';
import { z } from 'zod';
import { Allow, IdParam, Returns, Scoped } from '../rest/decorators.js';
import { pageOf, timePageQuery } from '../rest/paging.js';
import {
  anyEntityId,
  document,
  entityType,
  idOf,
  queryList,
  reference,
  requiredReference,
  text,
} from '../rest/schemas.js';

const auditQuery = timePageQuery.extend({ actionTypes: queryList.optional() });

const entrySchema = z.object({
  id: requiredReference,
  createdTime: z.number(),
  tenantId: requiredReference,
  customerId: requiredReference,
  entityId: anyEntityId,
  entityName: text,
  userId: requiredReference,
  userName: z.string(),
  impersonatorId: reference.describe('Who had logged in as that user, if anybody.'),
  impersonatorName: text,
  actionType: z.string(),
  actionData: document,
  actionStatus: z.enum(['SUCCESS', 'FAILURE']),
  actionFailureDetails: z.string(),
});

type EntryJson = z.input<typeof entrySchema>;

function entryJson({ entityType: type, ...entry }: AuditEntry): EntryJson {
  return {
    ...entry,
    id: { id: entry.id },
    tenantId: idOf('TENANT', entry.tenantId),
    customerId: idOf('CUSTOMER', entry.customerId),
    entityId: idOf(type, entry.entityId),
    userId: idOf('USER', entry.userId),
    impersonatorId: entry.impersonatorId === null ? null : idOf('USER', entry.impersonatorId),
  };
}

@Controller('api')
export class AuditController {
  constructor(private readonly log: AuditLog) {}

  @Get('audit/logs')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(pageOf(entrySchema))
  async page(
    @Scoped() scope: Scope,
    @Query({ schema: auditQuery }) query: z.output<typeof auditQuery>,
  ): Promise<Page<EntryJson>> {
    return mapPage(await this.log.page(scope, query, query), entryJson);
  }

  @Get('audit/logs/entity/:entityType/:entityId')
  @Allow('SYS_ADMIN', 'TENANT_ADMIN')
  @Returns(pageOf(entrySchema))
  async ofEntity(
    @Scoped() scope: Scope,
    @Param('entityType', { schema: entityType }) _type: EntityType,
    @IdParam('entityId') entityId: Uuid,
    @Query({ schema: auditQuery }) query: z.output<typeof auditQuery>,
  ): Promise<Page<EntryJson>> {
    return mapPage(await this.log.page(scope, query, { ...query, entityId }), entryJson);
  }

  @Get('audit/logs/user/:userId')
  @Allow('TENANT_ADMIN')
  @Returns(pageOf(entrySchema))
  async ofUser(
    @Scoped() scope: Scope,
    @IdParam('userId') userId: Uuid,
    @Query({ schema: auditQuery }) query: z.output<typeof auditQuery>,
  ): Promise<Page<EntryJson>> {
    return mapPage(await this.log.page(scope, query, { ...query, userId }), entryJson);
  }

  @Get('audit/logs/customer/:customerId')
  @Allow('TENANT_ADMIN')
  @Returns(pageOf(entrySchema))
  async ofCustomer(
    @Scoped() scope: Scope,
    @IdParam('customerId') customerId: Uuid,
    @Query({ schema: auditQuery }) query: z.output<typeof auditQuery>,
  ): Promise<Page<EntryJson>> {
    return mapPage(await this.log.page(scope, query, { ...query, customerId }), entryJson);
  }
}
