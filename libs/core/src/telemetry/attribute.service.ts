import { Injectable } from '@nestjs/common';
import { MAX_MESSAGE_BYTES } from '@thornbill/messages';
import {
  AccessDeniedError,
  CLAIMING_KEYS,
  Operators,
  PROVISION_STATE,
  type Scope,
} from '@thornbill/entities';
import {
  type AttributeScope,
  BadInputError,
  TooLargeError,
  type Values,
  valueToJson,
  type EntityId,
  keyProblem,
  parseJson,
  stringifyJson,
  toObject,
} from '@thornbill/model';
import { nextReceiveTimeUs } from '@thornbill/runtime';
import {
  type Attribute,
  AttributeStore,
  type AttributeWrite,
  TelemetryWriter,
  type WriteTarget,
} from '@thornbill/telemetry';
import { DataAccess, whenStored, requireKeys } from './data-access.js';

/** Leaves room in a queue message for the key and the ids. */
const MAX_PUSHED_BYTES = MAX_MESSAGE_BYTES - 8192;

/** With these, a customer could take a device back later, or have its credentials handed out anew. */
const TENANT_ONLY_KEYS = [...CLAIMING_KEYS, PROVISION_STATE];

const SAVE_TARGETS = {
  SHARED_SCOPE: 'shared',
  SERVER_SCOPE: 'server',
  CLIENT_SCOPE: undefined,
} as const;

@Injectable()
export class AttributeService {
  constructor(
    private readonly access: DataAccess,
    private readonly store: AttributeStore,
    private readonly writer: TelemetryWriter,
    private readonly operators: Operators,
  ) {}

  async find(
    scope: Scope,
    entity: EntityId,
    attributeScopes: readonly AttributeScope[],
    keys?: string[],
  ): Promise<Attribute[]> {
    return this.store.find(await this.access.viewFor(scope, entity), attributeScopes, keys);
  }

  async keys(
    scope: Scope,
    entity: EntityId,
    attributeScopes: readonly AttributeScope[],
  ): Promise<string[]> {
    return this.store.keys(await this.access.viewFor(scope, entity), attributeScopes);
  }

  async save(
    scope: Scope,
    entity: EntityId,
    attributeScope: AttributeScope,
    body: string,
  ): Promise<void> {
    await this.access.change(scope, entity, 'ATTRIBUTES_UPDATED', async (owner) => {
      if (attributeScope === 'CLIENT_SCOPE') throw new BadInputError('Invalid scope: CLIENT_SCOPE');
      const convert = await this.access.converterFor(owner);
      const members = toObject(parseJson(body), 'The request body');
      const values = convert(members);
      if (values.size === 0) throw new BadInputError('No attributes data found in request body!');
      if (entity.entityType === 'DEVICE' && attributeScope === 'SHARED_SCOPE')
        checkPushable(values);
      await this.write(scope, owner, attributeScope, values);
      const data = stringifyJson(members);
      const metadata = { scope: attributeScope };
      return {
        data: { ...metadata, attributes: JSON.parse(data) as unknown },
        message: { data, metadata },
      };
    });
  }

  async delete(
    scope: Scope,
    entity: EntityId,
    attributeScope: AttributeScope,
    keys: string[] | undefined,
  ): Promise<void> {
    await this.access.change(scope, entity, 'ATTRIBUTES_DELETED', async (owner) => {
      const possible = requireKeys(keys).filter((key) => keyProblem(key) === undefined);
      await this.write(scope, owner, attributeScope, new Map(possible.map((key) => [key, null])));
      const deleted = { attributes: possible };
      const metadata = { scope: attributeScope };
      return {
        data: { ...metadata, ...deleted },
        message: { data: JSON.stringify(deleted), metadata },
      };
    });
  }

  private async write(
    caller: Scope,
    target: WriteTarget,
    scope: AttributeScope,
    values: AttributeWrite['values'],
  ): Promise<void> {
    const isGuarded =
      (caller.kind === 'customer' || caller.user?.mayOperate === true) &&
      target.entityType === 'DEVICE' &&
      scope === 'SERVER_SCOPE';
    if (isGuarded && TENANT_ONLY_KEYS.some((key) => values.has(key))) throw new AccessDeniedError();
    await this.operators.authorize(caller, target.entityId, SAVE_TARGETS[scope], values.keys());
    const write = {
      ...target,
      scope,
      values,
      notifyDevice: true,
      receivedUs: nextReceiveTimeUs(),
    };
    return whenStored((done) => this.writer.saveAttributes(write, done));
  }
}

function checkPushable(values: Values): void {
  for (const [key, value] of values)
    if (Buffer.byteLength(valueToJson(value)) > MAX_PUSHED_BYTES)
      throw new TooLargeError(`The shared attribute ${key} is too large to send to the device`);
}
