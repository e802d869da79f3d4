import { Addresses } from '../addresses.js';
import { Jobs } from '../jobs.js';
import { Lifecycle } from '../lifecycle.js';
import { createLogger } from '../logger.js';
import { Metrics } from '../metrics.js';
import { Outages } from '../outages.js';
import { readSettings } from '../settings/settings.js';
import type { Self } from '../service/self.js';

export * from './test-certificates.js';

/** What `RuntimeModule` provides, for tests that build a library's classes by hand. */
export function testRuntime(environment: NodeJS.ProcessEnv = {}, identity: Partial<Self> = {}) {
  const settings = readSettings({ THORNBILL_LOG_LEVEL: 'silent', ...environment });
  const self: Self = {
    serviceId: 'test',
    roles: ['tb-core', 'tb-rule-engine'],
    transports: [],
    ...identity,
  };
  const logger = createLogger(settings.THORNBILL_LOG_LEVEL, self.serviceId);
  const [lifecycle, metrics] = [new Lifecycle(logger), new Metrics()];
  return {
    settings,
    self,
    logger,
    lifecycle,
    metrics,
    jobs: new Jobs(lifecycle, metrics, logger),
    outages: new Outages(logger),
    addresses: new Addresses(logger),
  };
}
