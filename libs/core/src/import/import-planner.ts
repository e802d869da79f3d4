import { Injectable } from '@nestjs/common';
import {
  assetKind,
  AssetService,
  checkTexts,
  CREDENTIALS_TAKEN,
  type DeviceCredentials,
  deviceKind,
  DeviceService,
  isRefusal,
  type Profiled,
  type ProfiledDraft,
  type Scope,
  tenantIdOf,
  UsageStateService,
} from '@thornbill/entities';
import { BadInputError } from '@thornbill/model';
import { Any } from 'typeorm';
import { DataAccess } from '../telemetry/data-access.js';
import { plainSpelling } from './cell-text.js';
import { type CsvRow, inSteps } from './csv-rows.js';
import type { Failure } from './failed-rows.js';
import type { Importable } from './import-request.js';
import { type ImportRow, toImportRow } from './import-row.js';
import { credentialsOf, isSame, isWeaker, type RowCredentials } from './row-credentials.js';
import type { Sheet } from './sheet.js';

/** What importing a row would do. */
export interface Plan extends ImportRow {
  readonly stored: Profiled | undefined;
  readonly draft: ProfiledDraft;
  readonly writesValues: boolean;
  readonly storedCredentials?: DeviceCredentials | undefined;
  /** Only if they are to change. */
  readonly credentials?: RowCredentials | undefined;
  /** The row has weaker ones than the device. */
  readonly ignoresCredentials?: boolean;
}

interface Step {
  readonly plans: readonly Plan[];
  readonly failures: readonly Failure[];
}

/** Decides what becomes of each row, for the import and its dry run alike. It changes nothing. */
@Injectable()
export class ImportPlanner {
  constructor(
    private readonly devices: DeviceService,
    private readonly assets: AssetService,
    private readonly access: DataAccess,
    private readonly usage: UsageStateService,
  ) {}

  /** A step of rows at a time, since a plan takes many times the memory of its line. */
  async *plan(scope: Scope, entityType: Importable, sheet: Sheet): AsyncGenerator<Step> {
    const tenantId = tenantIdOf(scope);
    if (sheet.columns.some(({ type }) => type === 'TIMESERIES'))
      await this.usage.requireEnabled(tenantId, 'db');
    const convert = await this.access.converterFor({ tenantId });
    const hasCredentials =
      entityType === 'DEVICE' && sheet.columns.some(({ type }) => /^(ACCESS|X509|MQTT)/.test(type));
    const claimed = new Map<string, boolean>();
    for await (const sources of inSteps(sheet.rows)) {
      const failures: Failure[] = [];
      const rows = passing(sources, failures, (source) => toImportRow(source, sheet, convert));
      const plans = await this.planEntities(scope, entityType, sheet, rows, failures);
      yield {
        plans: hasCredentials
          ? await this.planCredentials(scope, sheet, plans, claimed, failures)
          : plans,
        failures,
      };
    }
  }

  private async planEntities(
    scope: Scope,
    entityType: Importable,
    { mapping }: Sheet,
    rows: readonly ImportRow[],
    failures: Failure[],
  ): Promise<Plan[]> {
    // A stored name may have the odd spaces that the file has.
    const names = new Set(rows.flatMap(({ name, fields }) => [name, fields.NAME ?? name]));
    const service = entityType === 'DEVICE' ? this.devices : this.assets;
    const found: Profiled[] = await service.list(scope, { name: Any([...names]) });
    const byName = new Map(found.map((entity) => [entity.name, entity]));
    return passing(rows, failures, (row) => {
      const stored = byName.get(row.fields.NAME ?? '') ?? byName.get(row.name);
      const draft = draftOf(row, stored);
      checkTexts(entityType === 'DEVICE' ? deviceKind : assetKind, draft);
      return { ...row, stored, draft, writesValues: !stored || mapping.update };
    });
  }

  /** `claimed` has the credentials' ids that earlier rows take, as true, or give up, as false. */
  private async planCredentials(
    scope: Scope,
    { mapping }: Sheet,
    plans: readonly Plan[],
    claimed: Map<string, boolean>,
    failures: Failure[],
  ): Promise<Plan[]> {
    const deviceIds = plans.flatMap(({ stored }) => stored?.id ?? []);
    const own = await this.devices.findCredentials(scope, { deviceId: Any(deviceIds) });
    const byDevice = new Map(own.map((each) => [each.deviceId, each]));
    const wanted = passing(plans, failures, (plan): Plan => {
      const old = plan.stored && byDevice.get(plan.stored.id);
      const given = credentialsOf(plan, old);
      if (!given || (old && isSame(given, old))) return plan;
      return old && isWeaker(given, old) && !mapping.replaceCredentials
        ? { ...plan, storedCredentials: old, ignoresCredentials: true }
        : { ...plan, storedCredentials: old, credentials: given };
    });

    const ids = wanted.flatMap(({ credentials }) => credentials?.credentialsId ?? []);
    const inUse = await this.devices.findCredentials(scope, { credentialsId: Any(ids) });
    const taken = new Set(inUse.map(({ credentialsId }) => credentialsId));
    return passing(wanted, failures, (plan) => {
      const [id, oldId] = [plan.credentials?.credentialsId, plan.storedCredentials?.credentialsId];
      if (id === undefined || id === oldId) return plan;
      if (claimed.get(id) ?? taken.has(id)) throw new BadInputError(CREDENTIALS_TAKEN);
      claimed.set(id, true);
      if (oldId !== undefined) claimed.set(oldId, false);
      return plan;
    });
  }
}

/** The results of the rows that `work` does not refuse. The others join the failures. */
function passing<Row extends CsvRow | ImportRow, Result>(
  rows: readonly Row[],
  failures: Failure[],
  work: (row: Row) => Result,
): Result[] {
  return rows.flatMap((row) => {
    try {
      return [work(row)];
    } catch (error) {
      if (!isRefusal(error)) throw error;
      failures.push({ row: 'source' in row ? row.source : row, cause: error.message });
      return [];
    }
  });
}

/** What the row leaves empty stays as it is. */
function draftOf(
  { name, fields, additionalInfo }: ImportRow,
  stored: Profiled | undefined,
): ProfiledDraft {
  const type = fields.TYPE !== stored?.type && plainSpelling(fields.TYPE ?? '');
  return {
    ...stored,
    ...(type && { type, deviceProfileId: null, assetProfileId: null }),
    name: stored?.name ?? name,
    label: fields.LABEL ?? stored?.label,
    additionalInfo: { ...stored?.additionalInfo, ...additionalInfo },
  };
}
