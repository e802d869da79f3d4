import type { TenantLimits, User } from '@thornbill/entities';
import { NULL_ID } from '@thornbill/model';

/** The tenant profile's limits on sessions and subscriptions, counted in this process. */
export class SocketQuotas {
  private readonly counts = new Map<string, number>();

  /** Gives the function that returns what was taken, or nothing if a limit is reached. */
  take(
    what: 'Sessions' | 'Subscriptions',
    user: User,
    limits: TenantLimits,
  ): (() => void) | undefined {
    const isPublic = user.id === NULL_ID;
    const owners = [
      ['Tenant', user.tenantId],
      ['Customer', user.customerId],
      ['RegularUser', isPublic ? null : user.id],
      ['PublicUser', isPublic ? user.customerId : null],
    ] as const;
    const shares = owners
      .filter(([, id]) => id !== null)
      .map(([owner, id]) => ({
        key: `${what} ${owner} ${String(id)}`,
        limit: limits[`maxWs${what}Per${owner}`] || Infinity,
      }));
    if (shares.some(({ key, limit }) => (this.counts.get(key) ?? 0) >= limit)) return undefined;
    const count = (change: number): void => {
      for (const { key } of shares) {
        const total = (this.counts.get(key) ?? 0) + change;
        if (total === 0) this.counts.delete(key);
        else this.counts.set(key, total);
      }
    };
    count(1);
    return () => count(-1);
  }
}
