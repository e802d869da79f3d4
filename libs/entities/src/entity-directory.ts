import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { BadInputError, type EntityId, type Uuid } from '@thornbill/model';
import type { Operation } from './common/access.js';
import { EntityReader } from './common/entity-reader.js';
import type { Scope } from './common/scope.js';
import { ENTITY_KINDS } from './entity-kinds.js';

/** For calls that take an entity of any type. */
@Injectable()
export class EntityDirectory {
  constructor(private readonly database: Database) {}

  /** Throws unless the entity exists and the scope may do that to it. Null is the system's tenant. */
  async authorize(
    scope: Scope,
    { entityType, id }: EntityId,
    operation: Operation,
  ): Promise<{ readonly tenantId: Uuid | null }> {
    const kind = ENTITY_KINDS.find(({ type }) => type === entityType);
    if (kind === undefined) throw new BadInputError(`Entity type ${entityType} is not supported`);
    const row = await new EntityReader(kind, this.database).get(scope, id, operation);
    return { tenantId: kind.tenantOf(row) };
  }
}
