import { type Device, DeviceService } from '@thornbill/entities';
import type { Uuid } from '@thornbill/model';
import { BatchLoader } from '@thornbill/runtime';
import { Sight } from '@thornbill/telemetry';
import type { Entities } from '../common/entities.js';

export interface DeviceRead {
  readonly device: Device | null;
  /** Set if some of its series are hidden from its customer. */
  readonly sight: Sight | undefined;
}

const DEVICES_PER_READ = 200;

/** Batched, as each device is read again when it goes into alarm, and a fleet may do that at once. */
export function deviceReads(entities: Entities): BatchLoader<Uuid, DeviceRead> {
  return new BatchLoader({
    maxWeight: DEVICES_PER_READ,
    isItemFault: () => true,
    async load(ids) {
      const found = await entities.call(DeviceService, (devices, scope) =>
        devices.byIds(scope, ids),
      );
      const customers = new Map(
        found.flatMap(({ id, customerId }) => (customerId ? [[id, customerId]] : [])),
      );
      const sights = await entities.query((database) => Sight.readLimited(database, customers));
      const devices = new Map(found.map((device) => [device.id, device]));
      return ids.map((id) => ({ device: devices.get(id) ?? null, sight: sights.get(id) }));
    },
  });
}
