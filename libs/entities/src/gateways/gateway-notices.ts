import type { Transaction } from '@thornbill/database';
import { isUuid } from '@thornbill/model';
import { randomUUID } from 'node:crypto';
import type { Changes } from '../common/changes.js';
import type { Device } from '../devices/device.js';

const LIFETIME_MS = 86_400_000;
const RETRIES = 3;

/** Tells the gateway that last spoke for a device its new name or, without one, that it is gone. */
export function notifyGateway(
  changes: Changes,
  transaction: Transaction,
  device: Device,
  newName?: string,
): void {
  const gatewayId = device.additionalInfo?.lastConnectedGateway;
  if (typeof gatewayId !== 'string' || !isUuid(gatewayId) || newName === device.name) return;
  const call = {
    id: randomUUID(),
    method: newName === undefined ? 'gateway_device_deleted' : 'gateway_device_renamed',
    params: JSON.stringify(newName === undefined ? device.name : { [device.name]: newName }),
    expiresAt: Date.now() + LIFETIME_MS,
    isOneway: true,
    isPersistent: true,
  };
  changes.order(
    transaction,
    device.tenantId,
    { entityType: 'DEVICE', id: gatewayId },
    { kind: 'rpcRequest', call, retries: RETRIES },
  );
}
