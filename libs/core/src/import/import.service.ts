import { Injectable } from '@nestjs/common';
import {
  AssetService,
  authorOf,
  DeviceService,
  isRefusal,
  type Profiled,
  type Scope,
  TenantService,
} from '@thornbill/entities';
import { BadInputError } from '@thornbill/model';
import { afterAll, type Done, nextReceiveTimeUs } from '@thornbill/runtime';
import { TelemetryWriter } from '@thornbill/telemetry';
import { z } from 'zod';
import { whenStored } from '../telemetry/data-access.js';
import { failedHeader, failedRows, type Failure } from './failed-rows.js';
import { ImportPlanner, type Plan } from './import-planner.js';
import {
  type Importable,
  type ImportRequest,
  KEYED,
  mappingProblem,
  type PartRequest,
} from './import-request.js';
import { readSheet, type Sheet } from './sheet.js';

export const ATTRIBUTE_SCOPE = {
  SERVER_ATTRIBUTE: 'SERVER_SCOPE',
  SHARED_ATTRIBUTE: 'SHARED_SCOPE',
} as const;

export const importResult = z.object({
  created: z.number(),
  updated: z.number(),
  errors: z.number(),
  errorsList: z.array(z.string()),
});

export const partResult = z.object({
  created: z.number(),
  updated: z.number(),
  failures: z.array(z.object({ line: z.number(), cause: z.string() })),
  failedHeader: z.string().describe('The first line of a CSV file of failed rows.'),
  failedRows: z.string().describe("This part's lines of that file."),
});

export type ImportResult = z.output<typeof importResult>;
export type PartResult = z.output<typeof partResult>;

interface Step {
  readonly created: number;
  readonly updated: number;
  readonly failures: readonly Failure[];
}

/** Creates and updates devices or assets from CSV. A row that fails does not stop the others. */
@Injectable()
export class ImportService {
  constructor(
    private readonly planner: ImportPlanner,
    private readonly devices: DeviceService,
    private readonly assets: AssetService,
    private readonly tenants: TenantService,
    private readonly writer: TelemetryWriter,
  ) {}

  async import(
    scope: Scope,
    entityType: Importable,
    request: ImportRequest,
  ): Promise<ImportResult> {
    const result = { created: 0, updated: 0, errorsList: [] as string[] };
    for await (const step of this.save(scope, entityType, await sheetOf(request, entityType))) {
      result.created += step.created;
      result.updated += step.updated;
      result.errorsList.push(
        ...step.failures.map(({ row, cause }) => `Line ${row.line}: ${cause}`),
      );
    }
    return { ...result, errors: result.errorsList.length };
  }

  /** Some of the rows, each read as it is in the whole file. */
  async importPart(
    scope: Scope,
    entityType: Importable,
    request: PartRequest,
  ): Promise<PartResult> {
    const sheet = await sheetOf(request, entityType);
    const { delimiter } = sheet.mapping;
    const rows = sheet.rows.slice(request.offset, request.offset + request.limit);
    const result: PartResult = {
      created: 0,
      updated: 0,
      failures: [],
      failedHeader: failedHeader(sheet.headings, sheet.columns, delimiter),
      failedRows: '',
    };
    for await (const step of this.save(
      scope,
      entityType,
      { ...sheet, rows },
      request.previewedTs ?? Infinity,
    )) {
      result.created += step.created;
      result.updated += step.updated;
      result.failures.push(...step.failures.map(({ row, cause }) => ({ line: row.line, cause })));
      result.failedRows += await failedRows(step.failures, delimiter);
    }
    return result;
  }

  private async *save(
    scope: Scope,
    entityType: Importable,
    sheet: Sheet,
    newSince = Infinity,
  ): AsyncGenerator<Step> {
    const service = entityType === 'DEVICE' ? this.devices : this.assets;
    for await (const { plans, failures: refused } of this.planner.plan(scope, entityType, sheet)) {
      const saves = plans.map(({ draft, credentials }) => ({
        draft,
        options: { credentials, nameConflictPolicy: 'FAIL' as const },
      }));
      const outcomes = await service.saveMany(scope, saves);
      const ttlSeconds = await this.tenants.defaultTtlSeconds(scope);
      const counts = { created: 0, updated: 0 };
      const failures = [...refused];
      await whenStored((done) => {
        const written = afterAll(plans.length, done);
        for (const [index, outcome] of outcomes.entries()) {
          const plan = plans[index] as Plan;
          // An interrupted try may have made the entity, but not written its values.
          const isNew = !plan.stored || plan.stored.createdTime > newSince;
          if (outcome instanceof Error) {
            const cause = isRefusal(outcome) ? outcome.message : 'The row cannot be stored';
            failures.push({ row: plan.source, cause });
          } else counts[isNew ? 'created' : 'updated']++;
          if (outcome instanceof Error || !(isNew || plan.writesValues)) written();
          else this.write(scope, entityType, outcome, plan, ttlSeconds, written);
        }
      });
      yield { ...counts, failures: failures.sort((a, b) => a.row.line - b.row.line) };
    }
  }

  private write(
    scope: Scope,
    entityType: Importable,
    { id, tenantId }: Profiled,
    plan: Plan,
    ttlSeconds: number,
    done: Done,
  ): void {
    const write = {
      tenantId,
      entityId: id,
      entityType,
      author: authorOf(scope),
      receivedUs: nextReceiveTimeUs(),
    };
    const filled = KEYED.filter((type) => plan.values[type].size > 0);
    const written = afterAll(filled.length, done);
    for (const type of filled) {
      const values = plan.values[type];
      if (type === 'TIMESERIES')
        this.writer.saveSeries({ ...write, ts: Date.now(), ttlSeconds, values }, written);
      else
        this.writer.saveAttributes(
          { ...write, scope: ATTRIBUTE_SCOPE[type], values, notifyDevice: true },
          written,
        );
    }
  }
}

function sheetOf({ file, mapping }: ImportRequest, entityType: Importable): Promise<Sheet> {
  const problem = mappingProblem(mapping.columns);
  if (problem !== undefined) throw new BadInputError(problem);
  return readSheet(file, mapping, entityType);
}
