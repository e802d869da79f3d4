import type { Role } from '@thornbill/model';
import { StartupError } from '../startup-error.js';
import type { Settings } from './settings.js';

/** Refuses a combination of roles and settings that cannot be right. */
export function checkShape(settings: Settings, roles: readonly Role[]): void {
  // The console's file server has no role, and talks to no other service.
  if (roles.length === 0) return;
  const isSplit = !roles.includes('tb-core') || !roles.includes('tb-rule-engine');
  const usesDatabase = roles.includes('tb-core') || roles.includes('tb-rule-engine');
  const inCluster = settings.ZOOKEEPER_ENABLED;
  const rules: [broken: boolean, reason: string][] = [
    [
      (isSplit || inCluster) && settings.TB_QUEUE_TYPE === 'in-memory',
      'The in-memory queue reaches no other process: set TB_QUEUE_TYPE=kafka, or run one monolith.',
    ],
    [
      isSplit && !inCluster,
      `${roles.join(', ')} finds the other services through ZooKeeper: set ZOOKEEPER_ENABLED=true.`,
    ],
    [
      inCluster && usesDatabase && settings.DATABASE_URL === undefined,
      'A cluster cannot share the embedded database: set DATABASE_URL.',
    ],
    [
      inCluster && usesDatabase && settings.THORNBILL_SECRET_KEY === undefined,
      'A cluster needs THORNBILL_SECRET_KEY, the same on every service.',
    ],
    [
      settings.JS_EVALUATOR === 'remote' && !inCluster,
      'JS_EVALUATOR=remote needs a cluster with a js-executor.',
    ],
    [
      settings.TB_SERVICE_TENANT_ID !== undefined && roles.join() !== 'tb-rule-engine',
      'TB_SERVICE_TENANT_ID applies only to TB_SERVICE_TYPE=tb-rule-engine.',
    ],
  ];
  const reasons = rules.filter(([broken]) => broken).map(([, reason]) => reason);
  if (reasons.length > 0) throw new StartupError(reasons.join('\n'));
}
