import { Feature } from '../common/feature.js';
import { auditTable } from './action.js';
import { Actions } from './actions.js';
import { AuditLog } from './audit-log.js';
import { addImpersonator } from './migrations/add-impersonator.js';
import { indexAuditTime } from './migrations/index-audit-time.js';

export * from './action.js';
export * from './actions.js';
export * from './audit-log.js';
export * from './differences.js';

export const auditFeature = new Feature({
  tables: [{ table: auditTable, deletion: 'slices', onTransfer: 'keep' }],
  migrations: [indexAuditTime, addImpersonator],
  services: [Actions, AuditLog],
});
