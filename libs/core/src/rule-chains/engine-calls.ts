import { Injectable } from '@nestjs/common';
import {
  Actions,
  EntityDirectory,
  homeTenantOf,
  RuleMessages,
  type Scope,
} from '@thornbill/entities';
import { type EntityId, parseJson, stringifyJson } from '@thornbill/model';
import { Self } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import { AwaitedOutcomes, type CallResult, checkCallLength } from '../rpc/awaited-outcomes.js';

export interface EngineCall {
  readonly originator: EntityId;
  readonly body: string;
  readonly timeoutMs: number;
  readonly queueName?: string | undefined;
}

/** Sends a user's JSON into a rule chain, and waits for its "rest call reply" node. */
@Injectable()
export class EngineCalls {
  constructor(
    private readonly directory: EntityDirectory,
    private readonly messages: RuleMessages,
    private readonly outcomes: AwaitedOutcomes,
    private readonly actions: Actions,
    private readonly self: Self,
  ) {}

  async call(
    scope: Scope,
    { originator, body, timeoutMs, queueName }: EngineCall,
  ): Promise<CallResult> {
    const isCaller = originator.entityType === 'USER' && originator.id === scope.user?.id;
    const { name: entityName, customerId } = await this.directory.authorize(
      scope,
      originator,
      isCaller ? 'read' : 'writeData',
    );
    checkCallLength(body);
    const data = stringifyJson(parseJson(body));
    const [tenantId, requestUUID] = [homeTenantOf(scope), randomUUID()];
    const expirationTime = String(Date.now() + timeoutMs);
    const metadata = { serviceId: this.self.serviceId, requestUUID, expirationTime };
    const type = 'REST_API_REQUEST';
    const send = (): Promise<unknown> =>
      this.messages.send({ tenantId, customerId, originator, queueName, type, metadata, data });
    return this.actions.perform(
      scope,
      { type: 'REST_API_RULE_ENGINE_CALL', entityId: originator, entityName, customerId },
      () => this.outcomes.of(tenantId, requestUUID, timeoutMs, send),
      ({ outcome, text }) => ({
        data: { body: data, ...(outcome === 'OK' ? { response: text } : { error: outcome }) },
      }),
    );
  }
}
