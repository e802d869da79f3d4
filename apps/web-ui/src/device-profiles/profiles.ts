import { api } from '../api/client.js';
import type { Answer } from '../api/operations.js';
import { promoteAction } from '../entities/named.js';
import { type Actions, deleteAction } from '../ui/index.js';

export type DeviceProfile = Answer<'get', '/api/deviceProfile/{deviceProfileId}'>;

export const TRANSPORTS: Partial<Record<DeviceProfile['transportType'], string>> = {
  DEFAULT: 'Default',
  MQTT: 'MQTT',
  COAP: 'CoAP',
};

export function profileActions(
  { id, name, default: isDefault }: DeviceProfile,
  onDeleted?: () => void,
): Actions {
  if (isDefault) return [];
  const target = { deviceProfileId: id.id };
  return [
    promoteAction(name, 'default', 'New devices get it unless they name another.', () =>
      api.post('/api/deviceProfile/{deviceProfileId}/default', target),
    ),
    deleteAction(name, () =>
      api.delete('/api/deviceProfile/{deviceProfileId}', target).then(onDeleted),
    ),
  ];
}
