import { api } from '../api/client.js';
import type { Answer } from '../api/operations.js';
import { promoteAction } from '../entities/named.js';
import { type Actions, deleteAction } from '../ui/index.js';

export type TenantProfile = Answer<'get', '/api/tenantProfile/{tenantProfileId}'>;

export function profileActions(
  { id, name, default: isDefault }: TenantProfile,
  onDeleted?: () => void,
): Actions {
  if (isDefault) return [];
  const target = { tenantProfileId: id.id };
  return [
    promoteAction(name, 'default', 'New tenants get it unless you choose another.', () =>
      api.post('/api/tenantProfile/{tenantProfileId}/default', target),
    ),
    deleteAction(name, () =>
      api.delete('/api/tenantProfile/{tenantProfileId}', target).then(onDeleted),
    ),
  ];
}
