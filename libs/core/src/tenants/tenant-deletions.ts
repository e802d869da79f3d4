import { Injectable } from '@nestjs/common';
import { systemScope, TenantService } from '@thornbill/entities';
import { Lifecycle } from '@thornbill/runtime';

const PAUSE_MS = 60_000;

/** Takes up the deletions of tenants that a crash or an outage cut short. */
@Injectable()
export class TenantDeletions {
  constructor(tenants: TenantService, lifecycle: Lifecycle) {
    const scope = systemScope('tenant deletion');
    lifecycle.repeat('tenant deletion', PAUSE_MS, () =>
      tenants.finishDeletions(scope, Date.now() - PAUSE_MS),
    );
  }
}
