import { BackfillJob } from './backfill/backfill-job.js';
import { Backfills } from './backfill/backfills.js';
import { FieldCompiler } from './field-compiler.js';
import { RelatedEntities } from './related-entities.js';
import { Dependents } from './routing/dependents.js';
import { FieldDirectory } from './routing/field-directory.js';
import { FieldRouter } from './routing/field-router.js';
import { FieldTasks } from './routing/field-tasks.js';
import { FieldTimers } from './routing/field-timers.js';
import { AlarmOrders } from './running/alarm-orders.js';
import { FieldEvents } from './running/field-events.js';
import { FieldRuns } from './running/field-runs.js';
import { ResultWriter } from './running/result-writer.js';
import { StoredValues } from './stored-values.js';

export { type Backfill, BACKFILL_STATUSES, Backfills } from './backfill/backfills.js';
export { formulaOf } from './calculators/simple.js';
export { Downtime } from './calculators/toolbox.js';
export { FieldCompiler, FieldRouter };

/** What runs calculated fields in a tb-core. They also need a `Downtime`. */
export const CALCULATION_SERVICES = [
  AlarmOrders,
  Backfills,
  Dependents,
  FieldCompiler,
  FieldDirectory,
  FieldEvents,
  FieldRouter,
  FieldRuns,
  FieldTasks,
  RelatedEntities,
  ResultWriter,
  StoredValues,
];

export const CALCULATION_JOBS = [BackfillJob, FieldTimers];
