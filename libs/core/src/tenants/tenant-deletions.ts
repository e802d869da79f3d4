import { Injectable } from '@nestjs/common';
import { systemScope, TenantService } from '@thornbill/entities';
import { Jobs } from '@thornbill/runtime';

const PERIOD_MS = 60_000;

/** Takes up the deletions of tenants that a crash or an outage cut short. */
@Injectable()
export class TenantDeletions {
  constructor(tenants: TenantService, jobs: Jobs) {
    const scope = systemScope('tenant deletion');
    jobs.add({
      name: 'tenant deletion',
      periodMs: PERIOD_MS,
      scope: 'cluster',
      run: (signal) => tenants.finishDeletions(scope, Date.now() - PERIOD_MS, signal),
    });
  }
}
