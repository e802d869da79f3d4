import { Injectable } from '@nestjs/common';
import { Database, isOutage, type Transaction } from '@thornbill/database';
import type { ChildAnswer, ChildQuery } from '@thornbill/messages';
import { BadInputError, type Uuid } from '@thornbill/model';
import { BatchLoader } from '@thornbill/runtime';
import { Any } from 'typeorm';
import { Changes } from '../common/changes.js';
import { entityJson } from '../common/entity-json.js';
import { QuotaError } from '../common/errors.js';
import { advisoryLock } from '../common/locks.js';
import { tenantScope } from '../common/scope.js';
import { DeadLetterLimits } from '../devices/dead-letter-limits.js';
import { type Device, deviceKind } from '../devices/device.js';
import { DeviceService } from '../devices/device.service.js';
import { transportDeviceOf } from '../devices/transport-devices.js';
import { type Relation, RELATION_FIELDS } from '../relations/relation.js';
import { RuleMessages } from '../rule-messages/rule-messages.js';

const CHILDREN_PER_TRANSACTION = 200;

/** Finds, or makes, the devices that gateways name. A gateway connects many at once, so it works in batches. */
@Injectable()
export class GatewayChildren {
  private readonly connects = new BatchLoader<ChildQuery, ChildAnswer>({
    maxWeight: CHILDREN_PER_TRANSACTION,
    isItemFault: (error) => !isOutage(error),
    load: async (queries) => {
      const answers = new Map<ChildQuery, ChildAnswer>();
      for (const id of new Set(queries.map(({ gatewayId }) => gatewayId))) {
        const own = queries.filter(({ gatewayId }) => gatewayId === id);
        const found = await this.database.transaction((transaction) =>
          this.connectAll(transaction, own),
        );
        for (const [query, answer] of found) answers.set(query, answer);
      }
      return queries.map((query) => answers.get(query) as ChildAnswer);
    },
  });

  constructor(
    private readonly database: Database,
    private readonly devices: DeviceService,
    private readonly messages: RuleMessages,
    private readonly changes: Changes,
    private readonly deadLetters: DeadLetterLimits,
  ) {}

  async connect(query: ChildQuery): Promise<ChildAnswer> {
    try {
      return await this.connects.load(query);
    } catch (error) {
      if (error instanceof BadInputError || error instanceof QuotaError)
        return { problem: error.message };
      throw error;
    }
  }

  private async connectAll(
    transaction: Transaction,
    queries: ChildQuery[],
  ): Promise<Map<ChildQuery, ChildAnswer>> {
    const [{ tenantId, gatewayId }] = queries as [ChildQuery];
    const [reader, scope] = [this.devices.within(transaction), tenantScope(tenantId)];
    const gateway = await reader.find(scope, { id: gatewayId });
    if (gateway === null) throw new BadInputError('The gateway was deleted');

    const named = queries.filter(({ deviceId }) => deviceId === '');
    // Two gateways, or one that asks again, may name the same new device.
    await advisoryLock(transaction, 'gateway children', tenantId);
    const found = [
      ...(await reader.byIds(
        scope,
        queries.flatMap(({ deviceId }) => deviceId || []),
      )),
      ...(await reader.list(scope, { name: Any(named.map(({ name }) => name)) })),
    ];
    const missing = new Map(named.map((query) => [query.name, query]));
    for (const { name } of found) missing.delete(name);
    found.push(...(await this.create(transaction, gateway, [...missing.values()])));

    const related = await relatedIds(transaction, gateway, found);
    const fullKinds = await fullLetterKinds(transaction, this.deadLetters, found);
    const reached: Uuid[] = [];
    const answers = new Map<ChildQuery, ChildAnswer>();
    for (const query of queries) {
      const { deviceId, name } = query;
      const device = found.find((each) => (deviceId ? each.id === deviceId : each.name === name));
      const answer = answerFor(gateway, device, related, fullKinds);
      answers.set(query, answer);
      if (
        device &&
        answer.device &&
        !deviceId &&
        device.additionalInfo?.lastConnectedGateway !== gatewayId
      )
        reached.push(device.id);
    }
    // No cache holds it, and a user who is editing the device should not meet a version conflict.
    await transaction.query(
      `UPDATE device SET additional_info = (
         CASE json_typeof(additional_info) WHEN 'object' THEN additional_info::jsonb ELSE '{}' END
         || jsonb_build_object('lastConnectedGateway', $2::text))::json
       WHERE id = ANY($1)`,
      [reached, gatewayId],
    );
    return answers;
  }

  private async create(
    transaction: Transaction,
    gateway: Device,
    queries: ChildQuery[],
  ): Promise<Device[]> {
    if (queries.length === 0) return [];
    const { id: gatewayId, tenantId, customerId } = gateway;
    const additionalInfo = { lastConnectedGateway: gatewayId };
    const saves = queries.map(({ name, type }) => ({
      draft: { name, type: type || 'default', customerId, additionalInfo },
    }));
    const scope = tenantScope(tenantId, { entityType: 'DEVICE', id: gatewayId });
    const created = await this.devices.saveAllIn(transaction, scope, saves);
    const relations = await transaction.query<Relation>(
      `INSERT INTO relation (tenant_id, from_id, to_id, version, from_type, to_type, type_group, relation_type)
       SELECT $1, $2, unnest($3::uuid[]), 1, 'DEVICE', 'DEVICE', 'COMMON', 'Created' RETURNING ${RELATION_FIELDS}`,
      [tenantId, gatewayId, created.map(({ id }) => id)],
    );
    this.changes.publishRelations(
      transaction,
      scope,
      tenantId,
      relations,
      'RELATION_ADD_OR_UPDATE',
    );
    for (const device of created) {
      await this.messages.sendIn(transaction, {
        tenantId,
        customerId,
        originator: { entityType: 'DEVICE', id: device.id },
        profileId: device.deviceProfileId,
        type: 'ENTITY_CREATED',
        metadata: { gatewayId, ...(customerId && { customerId }) },
        data: JSON.stringify(entityJson(deviceKind, device)),
      });
    }
    return created;
  }
}

function answerFor(
  gateway: Device,
  device: Device | undefined,
  related: ReadonlySet<Uuid>,
  fullKinds: ReadonlyMap<Uuid, string[]>,
): ChildAnswer {
  if (device === undefined) return { problem: 'The device was deleted' };
  // Its second session would evict the connection that both depend on.
  if (device.id === gateway.id) return { problem: 'A gateway cannot be its own child' };
  const isAllowed =
    gateway.customerId === null ||
    gateway.customerId === device.customerId ||
    related.has(device.id);
  return isAllowed
    ? { device: transportDeviceOf(device, fullKinds.get(device.id)) }
    : {
        problem: `The device "${device.name}" is neither of the gateway's customer nor related to the gateway`,
      };
}

async function fullLetterKinds(
  transaction: Transaction,
  { fullKindsSql }: DeadLetterLimits,
  devices: Device[],
): Promise<Map<Uuid, string[]>> {
  const rows = await transaction.query<{ id: Uuid; kinds: string[] }>(
    `SELECT id, ${fullKindsSql} AS kinds FROM device WHERE id = ANY($1)`,
    [devices.map(({ id }) => id)],
  );
  return new Map(rows.map(({ id, kinds }) => [id, kinds]));
}

async function relatedIds(
  transaction: Transaction,
  gateway: Device,
  devices: Device[],
): Promise<Set<Uuid>> {
  if (gateway.customerId === null) return new Set();
  const rows = await transaction.query<{ id: Uuid }>(
    `SELECT to_id AS id FROM relation WHERE from_id = $1 AND to_id = ANY($2)
     UNION SELECT from_id FROM relation WHERE to_id = $1 AND from_id = ANY($2)`,
    [gateway.id, devices.map(({ id }) => id)],
  );
  return new Set(rows.map(({ id }) => id));
}
