import { Injectable } from '@nestjs/common';
import { TenantService, type User } from '@thornbill/entities';
import { RateLimits } from '@thornbill/runtime';
import { ApiError, ErrorCode } from './api-error.js';

/** The tenant profile's limits on REST calls, counted in this process. */
@Injectable()
export class RequestLimits {
  private readonly buckets = new RateLimits();

  constructor(private readonly tenants: TenantService) {}

  async admit({ tenantId, customerId }: Pick<User, 'tenantId' | 'customerId'>): Promise<void> {
    if (tenantId === null) return;
    const limits = await this.tenants.cachedLimits(tenantId);
    // The customer first, so that its refused calls do not use up the tenant's.
    for (const [owner, id] of [
      ['customer', customerId],
      ['tenant', tenantId],
    ] as const) {
      const rates = limits[`${owner}ServerRestLimitsConfiguration`];
      if (id !== null && !this.buckets.tryTake(id, rates))
        throw new ApiError(
          429,
          ErrorCode.tooManyRequests,
          `Too many requests for current ${owner}!`,
        );
    }
  }
}
