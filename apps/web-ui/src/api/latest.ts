import { api } from './client.js';
import type { EntityRef } from './entities.js';

/** What is stored now, of an entity that a dialog edits. Undefined for any other value. */
export async function latestOf<Value>(edited: Value): Promise<Value | undefined> {
  const { entityType, id = '' } = (edited as { id?: Partial<EntityRef> | null }).id ?? {};
  const readers: Record<string, (() => Promise<unknown>) | undefined> = {
    DEVICE: () => api.get('/api/device/{deviceId}', { deviceId: id }),
    ASSET: () => api.get('/api/asset/{assetId}', { assetId: id }),
    ENTITY_VIEW: () => api.get('/api/entityView/{entityViewId}', { entityViewId: id }),
    CUSTOMER: () => api.get('/api/customer/{customerId}', { customerId: id }),
    TENANT: () => api.get('/api/tenant/{tenantId}', { tenantId: id }),
    DOMAIN: () => api.get('/api/domain/info/{domainId}', { domainId: id }),
    USER: () => api.get('/api/user/{userId}', { userId: id }),
  };
  return (await readers[entityType ?? '']?.()) as Value | undefined;
}
