import { Verbatim } from '../api/client.js';
import { idOrNull, type Resource } from '../api/entities.js';
import type { useUser } from '../shell/user.js';

export function formWith(file: File, fields: Record<string, string> = {}): Verbatim {
  const form = new FormData();
  for (const [name, value] of Object.entries({ ...fields, file })) form.set(name, value);
  return new Verbatim(form);
}

export function isSystems({ tenantId }: Resource): boolean {
  return idOrNull(tenantId) === null;
}

/** A tenant sees the system's too, and changes only its own. */
export function isChangeable(user: ReturnType<typeof useUser>, resource: Resource): boolean {
  return user.canManage && !(user.isTenantAdmin && isSystems(resource));
}
