import { Injectable } from '@nestjs/common';
import {
  AssetService,
  authorOf,
  DeviceService,
  isRefusal,
  type Profiled,
  type ProfiledDraft,
  type Scope,
  tenantIdOf,
  TenantService,
  UsageStateService,
} from '@thornbill/entities';
import { BadInputError, type Values } from '@thornbill/model';
import { afterAll, type Done, nextReceiveTimeUs } from '@thornbill/runtime';
import { TelemetryWriter } from '@thornbill/telemetry';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Any } from 'typeorm';
import { z } from 'zod';
import { DataAccess, whenStored } from '../telemetry/data-access.js';
import type { CsvRow } from './csv-header.js';
import { readCsv } from './csv-rows.js';
import { credentialsOf, type ImportRequest, type ImportRow, toImportRow } from './import-row.js';

const ROWS_PER_STEP = 1000;
const CHARACTERS_PER_STEP = 200_000;

export const importResult = z.object({
  created: z.number(),
  updated: z.number(),
  errors: z.number(),
  errorsList: z.array(z.string()),
});

export type ImportResult = z.output<typeof importResult>;

type Importable = 'DEVICE' | 'ASSET';

interface CheckedRow extends ImportRow {
  readonly values: Record<keyof ImportRow['data'], Values>;
}

/** Creates and updates devices or assets from CSV. A row that fails does not stop the others. */
@Injectable()
export class ImportService {
  constructor(
    private readonly devices: DeviceService,
    private readonly assets: AssetService,
    private readonly tenants: TenantService,
    private readonly access: DataAccess,
    private readonly writer: TelemetryWriter,
    private readonly usage: UsageStateService,
  ) {}

  async import(
    scope: Scope,
    entityType: Importable,
    request: ImportRequest,
  ): Promise<ImportResult> {
    const failures = new Map<number, string>();
    const counts = { created: 0, updated: 0 };
    for await (const rows of this.read(scope, request, failures)) {
      const service = entityType === 'DEVICE' ? this.devices : this.assets;
      const stored: Profiled[] = await service.list(scope, {
        name: Any(rows.map(({ name }) => name)),
      });
      const byName = new Map(stored.map((entity) => [entity.name, entity]));
      const saves = rows.map((row) => ({
        draft: draftOf(row, byName.get(row.name)),
        options: { credentials: credentialsOf(row), nameConflictPolicy: 'FAIL' as const },
      }));
      const outcomes = await service.saveMany(scope, saves);
      const ttlSeconds = await this.tenants.defaultTtlSeconds(scope);
      await whenStored((done) => {
        const written = afterAll(rows.length, done);
        for (const [index, outcome] of outcomes.entries()) {
          const row = rows[index] as CheckedRow;
          const isNew = !byName.has(row.name);
          if (outcome instanceof Error)
            failures.set(
              row.line,
              isRefusal(outcome) ? outcome.message : 'The row cannot be stored',
            );
          else counts[isNew ? 'created' : 'updated']++;
          if (outcome instanceof Error || !(isNew || request.mapping.update)) written();
          else this.write(scope, entityType, outcome, row, ttlSeconds, written);
        }
      });
    }
    const errorsList = [...failures]
      .sort(([a], [b]) => a - b)
      .map(([line, cause]) => `Line ${line}: ${cause}`);
    return { ...counts, errors: errorsList.length, errorsList };
  }

  /** A step of rows at a time, since a checked row takes many times the memory of its line. */
  private async *read(
    scope: Scope,
    { file, mapping }: ImportRequest,
    failures: Map<number, string>,
  ): AsyncGenerator<CheckedRow[]> {
    const tenantId = tenantIdOf(scope);
    const { columns } = mapping;
    if (columns.some(({ type }) => type === 'TIMESERIES'))
      await this.usage.requireEnabled(tenantId, 'db');
    const convert = await this.access.converterFor({ tenantId });
    const { delimiter, rows } = readCsv(file, mapping);
    const check = ({ line, cells, problem }: CsvRow): CheckedRow[] => {
      try {
        if (problem !== undefined) throw new BadInputError(problem);
        const row = toImportRow(line, cells, columns, delimiter);
        const values = Object.fromEntries(
          Object.entries(row.data).map(([type, members]) => [type, convert(members)]),
        );
        return [{ ...row, values: values as CheckedRow['values'] }];
      } catch (error) {
        if (!isRefusal(error)) throw error;
        failures.set(line, error.message);
        return [];
      }
    };
    for (const slice of slicesOf(rows)) {
      await nextTurn();
      yield* stepsOf(slice.flatMap(check));
    }
  }

  private write(
    scope: Scope,
    entityType: Importable,
    { id, tenantId }: Profiled,
    { values }: CheckedRow,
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
    const filled = Object.entries(values).filter(([, each]) => each.size > 0);
    const written = afterAll(filled.length, done);
    for (const [type, each] of filled) {
      const attributeScope = type === 'SHARED_ATTRIBUTE' ? 'SHARED_SCOPE' : 'SERVER_SCOPE';
      if (type === 'TIMESERIES')
        this.writer.saveSeries({ ...write, ts: Date.now(), ttlSeconds, values: each }, written);
      else
        this.writer.saveAttributes(
          { ...write, scope: attributeScope, values: each, notifyDevice: true },
          written,
        );
    }
  }
}

function* slicesOf(rows: readonly CsvRow[]): Generator<CsvRow[]> {
  let slice: CsvRow[] = [];
  let characters = 0;
  for (const row of rows) {
    for (const cell of row.cells) characters += cell.length + 1;
    if (slice.push(row) < ROWS_PER_STEP && characters < CHARACTERS_PER_STEP) continue;
    yield slice;
    [slice, characters] = [[], 0];
  }
  yield slice;
}

/** No step holds a name twice, so that a repeated one updates what its first row made. */
function* stepsOf(rows: readonly CheckedRow[]): Generator<CheckedRow[]> {
  let step = new Map<string, CheckedRow>();
  for (const row of rows) {
    if (step.has(row.name)) {
      yield [...step.values()];
      step = new Map();
    }
    step.set(row.name, row);
  }
  if (step.size > 0) yield [...step.values()];
}

/** What the row leaves empty stays as it is. */
function draftOf(
  { name, fields, additionalInfo }: ImportRow,
  stored: Profiled | undefined,
): ProfiledDraft {
  const profile = fields.TYPE && { type: fields.TYPE, deviceProfileId: null, assetProfileId: null };
  return {
    ...stored,
    ...profile,
    name,
    label: fields.LABEL ?? stored?.label,
    additionalInfo: { ...stored?.additionalInfo, ...additionalInfo },
  };
}
