import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import type { Operation } from '../common/access.js';
import { EntityReader } from '../common/entity-reader.js';
import { Lookups } from '../common/lookups.js';
import type { Scope } from '../common/scope.js';
import { deviceProfileKind, profileNameCacheKey } from '../device-profiles/device-profile.js';
import { type Device, deviceCacheKey, deviceKind } from './device.js';

/** For calls that come too often for each to read its device from the database. */
@Injectable()
export class CachedDevices extends EntityReader<Device> {
  constructor(
    database: Database,
    private readonly lookups: Lookups,
  ) {
    super(deviceKind, database);
  }

  override async get(scope: Scope, id: Uuid, operation: Operation = 'read'): Promise<Device> {
    const cached = await this.lookups.get(deviceCacheKey(id), ({ manager }) =>
      manager.findOneBy(deviceKind.table, { id }),
    );
    if (cached === null) return super.get(scope, id, operation);
    const device = this.authorized(scope, operation, cached);
    // Renaming a profile changes the type of its devices without announcing each of them.
    const profile = await this.lookups.get(
      profileNameCacheKey(device.deviceProfileId),
      ({ manager }) =>
        manager.findOne(deviceProfileKind.table, {
          where: { id: device.deviceProfileId },
          select: { name: true },
        }),
    );
    return { ...device, type: profile?.name ?? device.type };
  }
}
