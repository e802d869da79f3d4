import { Injectable } from '@nestjs/common';
import { BadInputError, type Uuid } from '@thornbill/model';
import { TelemetryWriter } from '@thornbill/telemetry';
import { entityJson } from '../common/entity-json.js';
import { EntityReader } from '../common/entity-reader.js';
import { EntityService, explained, Persistence } from '../common/entity-service.js';
import { tableNameOf } from '../common/feature.js';
import { updateRows } from '../common/rows.js';
import { type Scope, systemScope, tenantScope } from '../common/scope.js';
import { TableCleaner } from '../common/table-cleaner.js';
import { DeviceProfileService } from '../device-profiles/device-profile.service.js';
import { chooseProfile } from '../profiles/profile-saving.js';
import { RuleMessages } from '../rule-messages/rule-messages.js';
import { tenantKind } from '../tenants/tenant.js';
import { type Device, deviceKind } from './device.js';

const TRANSFER = systemScope('device transfer');
/** What names something of the old tenant's. */
const LEFT_BEHIND = Object.fromEntries(
  Object.keys(deviceKind.references).map((property) => [property, null]),
);

@Injectable()
export class DeviceTransfer extends EntityService<Device> {
  constructor(
    persistence: Persistence,
    private readonly profiles: DeviceProfileService,
    private readonly messages: RuleMessages,
    private readonly tables: TableCleaner,
    private readonly writer: TelemetryWriter,
  ) {
    super(deviceKind, persistence);
  }

  /** Gives a device away, with its credentials, time series and attributes. */
  toTenant(scope: Scope, id: Uuid, tenantId: Uuid): Promise<Device> {
    return this.database.transaction(async (transaction) => {
      this.attempt(transaction, scope, 'ASSIGNED_TO_TENANT', { id });
      const old = await this.within(transaction).lock(scope, id, 'delete');
      if (old.tenantId === tenantId) throw new BadInputError("The device is that tenant's already");
      const tenants = new EntityReader(tenantKind, transaction);
      const giver = await tenants.get(scope, old.tenantId);
      const taker = await tenants.hold(TRANSFER, tenantId, 'read');
      const profile = await chooseProfile(
        this.profiles,
        transaction,
        tenantScope(tenantId),
        null,
        old.type,
      );
      const device = {
        ...old,
        ...LEFT_BEHIND,
        tenantId,
        deviceProfileId: profile.id,
        version: old.version + 1,
      };
      await this.quotas.admit(transaction, deviceKind, tenantId, 1);
      await this.custody.move(transaction, scope, tableNameOf(deviceKind), [
        { row: old, to: null },
      ]);
      await explained(updateRows(transaction, deviceKind.table, [device]), deviceKind.conflicts());
      await this.deleteOwned(transaction, scope, old);
      await this.tables.beforeTransfer(transaction, { tenantId: giver.id, entityId: id });
      await this.writer.moveToTenant(transaction, { tenantId: giver.id, entityId: id }, tenantId);

      this.announce(transaction, old, await this.cacheKeysOf(transaction, old, 'deleted'), true);
      this.announce(transaction, device, []);
      const metadata = { assignedToTenantId: tenantId, assignedToTenantName: taker.title };
      const action = { type: 'ASSIGNED_TO_TENANT', data: metadata, metadata } as const;
      await this.changes.record(
        transaction,
        scope,
        deviceKind,
        { before: old, after: null },
        action,
      );
      const taken = { before: null, after: device };
      this.changes.publishEntity(transaction, scope, deviceKind, taken, 'ASSIGNED_FROM_TENANT');
      await this.messages.sendIn(transaction, {
        tenantId,
        originator: { entityType: 'DEVICE', id },
        profileId: profile.id,
        type: 'ENTITY_ASSIGNED_FROM_TENANT',
        data: JSON.stringify(entityJson(deviceKind, device)),
        metadata: { assignedFromTenantId: giver.id, assignedFromTenantName: giver.title },
      });
      return device;
    });
  }
}
