import { Injectable } from '@nestjs/common';
import {
  type Action,
  Actions,
  type ActionType,
  authorOf,
  EntityDirectory,
  type Scope,
  tenantScope,
  TenantService,
  Viewers,
} from '@thornbill/entities';
import {
  BadInputError,
  castNumericStrings,
  type EntityId,
  type JsonObject,
  keyProblem,
  NULL_ID,
  toValues,
  type Values,
} from '@thornbill/model';
import { type Done, whenDone, withTimeout } from '@thornbill/runtime';
import type { Owner, View, WriteTarget } from '@thornbill/telemetry';

/** The stores wait out an outage, but a caller is told of it. */
const WRITE_TIMEOUT_MS = 30_000;

/** What the time series and attribute calls share. */
@Injectable()
export class DataAccess {
  constructor(
    private readonly directory: EntityDirectory,
    private readonly actions: Actions,
    private readonly tenants: TenantService,
    private readonly viewers: Viewers,
  ) {}

  /** The only way for a request to come by a `View`. */
  async viewFor(scope: Scope, entity: EntityId): Promise<View> {
    const { tenantId } = await this.directory.authorize(scope, entity, 'read');
    return {
      tenantId: tenantId ?? NULL_ID,
      entityId: entity.id,
      viewer: await this.viewers.of(scope),
    };
  }

  /** Authorises a write, audits it, and tells the rule engine what `write` gives. */
  async change(
    scope: Scope,
    entityId: EntityId,
    type: ActionType,
    write: (target: WriteTarget) => Promise<Pick<Action, 'data' | 'message'>>,
  ): Promise<void> {
    const work = async (): Promise<Partial<Action>> => {
      const entity = await this.directory.authorize(scope, entityId, 'writeData');
      const details = await write({
        tenantId: entity.tenantId ?? NULL_ID,
        entityId: entityId.id,
        entityType: entityId.entityType,
        author: authorOf(scope),
      });
      return { ...entity, entityName: entity.name, ...details };
    };
    await this.actions.perform(scope, { type, entityId }, work, (details) => details);
  }

  /** Checks members and converts them as the owner's tenant wants. One bad member refuses all. */
  async converterFor({
    tenantId,
  }: Pick<Owner, 'tenantId'>): Promise<(members: JsonObject) => Values> {
    const casts = await this.tenants.castsNumericStrings(tenantScope(tenantId));
    return (members) => {
      for (const [key, json] of members) {
        const problem =
          keyProblem(key) ?? (json === null ? `key ${JSON.stringify(key)} is null` : undefined);
        if (problem !== undefined) throw new BadInputError(`Nothing was saved: ${problem}`);
      }
      if (casts) castNumericStrings(members);
      return toValues(members);
    };
  }
}

export function whenStored(write: (done: Done) => void): Promise<void> {
  return withTimeout(whenDone(write), WRITE_TIMEOUT_MS, 'Writing');
}

export function requireKeys(keys: string[] | undefined): string[] {
  if (keys === undefined) throw new BadInputError('The parameter keys is required');
  return keys;
}
