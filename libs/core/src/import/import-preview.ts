import { Injectable } from '@nestjs/common';
import type { Scope } from '@thornbill/entities';
import { JsonText, type Value, valueToJson } from '@thornbill/model';
import { AttributeStore } from '@thornbill/telemetry';
import { z } from 'zod';
import type { Failure } from './failed-rows.js';
import { ImportPlanner, type Plan } from './import-planner.js';
import {
  type Importable,
  KEYED,
  mapping,
  mappingProblem,
  OUTCOMES,
  type PreviewRequest,
} from './import-request.js';
import { ATTRIBUTE_SCOPE } from './import.service.js';
import { readSheet, type Sheet } from './sheet.js';

const SAMPLES = 3;
const MAX_SHOWN_LENGTH = 200;

const change = z.object({
  type: z.enum(['TYPE', 'LABEL', 'DESCRIPTION', 'IS_GATEWAY', 'CREDENTIALS', ...KEYED]),
  key: z.string().optional(),
  from: z.string().optional().describe('Absent if nothing is replaced.'),
  to: z.string().describe('JSON text, cut if it is long. Of credentials, only their type.'),
});

const previewedRow = z.object({
  line: z.number(),
  name: z.string(),
  outcome: z.enum(OUTCOMES),
  changes: z.array(change),
  message: z.string().optional().describe('Why the row would fail, or what of it is ignored.'),
});

export const preview = z.object({
  mapping,
  columns: z.array(z.object({ heading: z.string(), samples: z.array(z.string()) })),
  problem: z.string().optional().describe('Why the mapping would be refused.'),
  previewedTs: z.number(),
  totalRows: z.number(),
  created: z.number(),
  updated: z.number(),
  errors: z.number(),
  rows: z.array(previewedRow),
});

export type Preview = z.input<typeof preview>;
type PreviewedRow = z.input<typeof previewedRow>;
type Change = z.input<typeof change>;

/** The dry run of an import. */
@Injectable()
export class ImportPreview {
  constructor(
    private readonly planner: ImportPlanner,
    private readonly attributes: AttributeStore,
  ) {}

  async of(scope: Scope, entityType: Importable, request: PreviewRequest): Promise<Preview> {
    const sheet = await readSheet(request.file, request.mapping, entityType);
    const problem = mappingProblem(sheet.columns);
    const counts = { CREATED: 0, UPDATED: 0, FAILED: 0 };
    const listed: (Plan | Failure)[] = [];
    let skipped = 0;
    for await (const { plans, failures } of problem
      ? []
      : this.planner.plan(scope, entityType, sheet)) {
      for (const each of [...plans, ...failures].sort((a, b) => lineOf(a) - lineOf(b))) {
        const outcome = outcomeOf(each);
        counts[outcome]++;
        const isWanted = (request.outcome ?? outcome) === outcome && skipped++ >= request.offset;
        if (isWanted && listed.length < request.limit) listed.push(each);
      }
    }
    return {
      mapping: sheet.mapping,
      columns: columnsOf(sheet),
      problem,
      previewedTs: Date.now(),
      totalRows: sheet.rows.length,
      created: counts.CREATED,
      updated: counts.UPDATED,
      errors: counts.FAILED,
      rows: await Promise.all(listed.map((each) => this.describe(each, sheet))),
    };
  }

  private async describe(each: Plan | Failure, { columns }: Sheet): Promise<PreviewedRow> {
    const row = { line: lineOf(each), outcome: outcomeOf(each) };
    if ('cause' in each) {
      const name = each.row.cells[columns.findIndex(({ type }) => type === 'NAME')] ?? '';
      return { ...row, name: cut(name), changes: [], message: each.cause };
    }
    const changes = [
      ...fieldChanges(each),
      ...(each.writesValues ? await this.valueChanges(each) : []),
    ];
    return {
      ...row,
      name: each.draft.name,
      changes,
      message: each.ignoresCredentials
        ? "The device keeps its credentials, which are stronger than the row's"
        : undefined,
    };
  }

  /** A time series gets a new reading, whatever its last one was. */
  private async valueChanges({ stored, values }: Plan): Promise<Change[]> {
    const changes: Change[] = [];
    for (const type of KEYED) {
      const entries = [...values[type]];
      const old =
        stored && type !== 'TIMESERIES' && entries.length > 0
          ? await this.attributes.read(
              { tenantId: stored.tenantId, entityId: stored.id },
              entries.map(([key]) => ({ scope: ATTRIBUTE_SCOPE[type], key })),
            )
          : [];
      changes.push(
        ...entries.flatMap(([key, value], at) => changeOf({ type, key }, old[at], value)),
      );
    }
    return changes;
  }
}

const lineOf = (each: Plan | Failure): number => ('cause' in each ? each.row : each.source).line;

function outcomeOf(each: Plan | Failure): PreviewedRow['outcome'] {
  return 'cause' in each ? 'FAILED' : each.stored ? 'UPDATED' : 'CREATED';
}

function columnsOf({ columns, headings, rows }: Sheet): Preview['columns'] {
  const top = rows.slice(0, SAMPLES * 10);
  return columns.map((_, at) => ({
    heading: cut(headings[at] ?? ''),
    samples: top
      .flatMap(({ cells }) => cells[at] || [])
      .slice(0, SAMPLES)
      .map(cut),
  }));
}

function fieldChanges({
  stored,
  draft,
  additionalInfo,
  credentials,
  storedCredentials,
}: Plan): Change[] {
  const old = (key: string): JsonText | undefined => {
    const value = stored?.additionalInfo?.[key] ?? undefined;
    return value === undefined ? undefined : new JsonText(JSON.stringify(value));
  };
  const from = storedCredentials?.credentialsType;
  return [
    ...changeOf({ type: 'TYPE' }, stored?.type, draft.type),
    ...changeOf({ type: 'LABEL' }, stored?.label, draft.label),
    ...changeOf({ type: 'DESCRIPTION' }, old('description'), additionalInfo.description),
    ...changeOf({ type: 'IS_GATEWAY' }, old('gateway'), additionalInfo.gateway),
    ...(credentials
      ? [{ type: 'CREDENTIALS', from, to: credentials.credentialsType } as const]
      : []),
  ];
}

function changeOf(
  of: Pick<Change, 'type' | 'key'>,
  ...values: (Value | null | undefined)[]
): Change[] {
  const [from, to] = values.map((value) =>
    value === null || value === undefined ? undefined : valueToJson(value),
  );
  return to === undefined || to === from ? [] : [{ ...of, from: from && cut(from), to: cut(to) }];
}

function cut(text: string): string {
  return text.length > MAX_SHOWN_LENGTH
    ? `${text.slice(0, MAX_SHOWN_LENGTH).toWellFormed()}…`
    : text;
}
