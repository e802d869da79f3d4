import { createContext, use } from 'react';
import { api } from '../api/client.js';
import { NULL_ID, type User } from '../api/entities.js';
import { storeTokens } from '../api/session.js';
import { navigate } from './leave-guard.js';

export const ROLES = {
  SYS_ADMIN: 'System administrator',
  TENANT_ADMIN: 'Tenant administrator',
  CUSTOMER_USER: 'Customer user',
};

export const ACCESS = { VIEWER: 'Viewer', OPERATOR: 'Operator', FULL: 'Full access' };

export type Access = keyof typeof ACCESS;

/** How much of its role a user or an API key may use. */
export type AccessFlags = Partial<Record<'readOnly' | 'mayOperate', boolean | null>>;

export function accessOf({ readOnly, mayOperate }: AccessFlags): Access {
  return mayOperate ? 'OPERATOR' : readOnly ? 'VIEWER' : 'FULL';
}

export const UserContext = createContext<User | null>(null);

/** The server decides what is allowed. These only keep the console from offering what it would refuse. */
interface Rights {
  readonly isTenantAdmin: boolean;
  readonly canWrite: boolean;
  /** May handle alarms, call devices and use dashboards' controls. */
  readonly canOperate: boolean;
  /** An administrator who is not read-only. */
  readonly canManage: boolean;
  /** Has come by a public link. */
  readonly isVisitor: boolean;
  /** Sees dashboards in full screen, and no other page. */
  readonly isKeptToDashboards: boolean;
}

export function useUser(): User & Rights {
  const user = use(UserContext);
  if (user === null) throw new Error('Nobody is logged in');
  const isVisitor = user.id.id === NULL_ID;
  const canWrite = !user.readOnly && !isVisitor;
  const { defaultDashboardId, defaultDashboardFullscreen } = user.additionalInfo ?? {};
  return {
    ...user,
    canWrite,
    canOperate: accessOf(user) !== 'VIEWER' && !isVisitor,
    isVisitor,
    isKeptToDashboards:
      user.authority === 'CUSTOMER_USER' &&
      typeof defaultDashboardId === 'string' &&
      defaultDashboardFullscreen === true,
    isTenantAdmin: user.authority === 'TENANT_ADMIN',
    canManage: canWrite && user.authority !== 'CUSTOMER_USER',
  };
}

export async function logOut(): Promise<void> {
  // Even if the server cannot be told, this browser forgets the session.
  await api.post('/api/auth/logout', {}).catch(() => undefined);
  storeTokens(null);
  navigate('/');
}
