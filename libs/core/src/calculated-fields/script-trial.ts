import { Injectable } from '@nestjs/common';
import { formulaOf } from '@thornbill/calculation';
import { type Scope, tenantIdOf } from '@thornbill/entities';
import { type Json, parseUpload, stringifyJson, toError, toValue } from '@thornbill/model';
import { type RollingArgument, Scripts, type SingleArgument } from '@thornbill/scripting';
import { z } from 'zod';
import { orElse } from '../rest/schemas.js';

const MAX_ARGUMENTS = 100;
const MAX_POINTS = 100_000;

const argument = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('SINGLE_VALUE'),
    ts: orElse(z.int(), 0),
    value: z.unknown().optional(),
  }),
  z.object({
    type: z.literal('TS_ROLLING'),
    timeWindow: orElse(z.object({ startTs: z.int(), endTs: z.int() }), { startTs: 0, endTs: 0 }),
    values: orElse(
      z
        .array(z.object({ ts: z.int(), value: z.union([z.number(), z.string(), z.null()]) }))
        .max(MAX_POINTS),
      [],
    ),
  }),
]);

export const trialSchema = z.object({
  expression: z.string(),
  type: z
    .string()
    .nullish()
    .describe('With `SIMPLE`, the expression is a formula and not a script.'),
  arguments: orElse(
    z
      .record(z.string(), argument)
      .refine((all) => Object.keys(all).length <= MAX_ARGUMENTS, 'There are too many'),
    {},
  ),
});

export const trialResultSchema = z.object({
  output: z.string().describe('JSON.'),
  error: z.string(),
  warnings: z.array(z.string()).optional(),
});

export type Trial = z.output<typeof trialSchema>;
export type TrialResult = z.input<typeof trialResultSchema>;

/** Runs a field's script or formula on sample arguments. Its own failure is an answer. */
@Injectable()
export class ScriptTrial {
  constructor(private readonly scripts: Scripts) {}

  /** `body` is the request's text, which tells `5.0` from `5`. */
  async run(scope: Scope, trial: Trial, body: string, isCondition: boolean): Promise<TrialResult> {
    const all = argumentsOf(trial, parseUpload(body));
    const times = [...all.values()].map((each) =>
      'points' in each ? (each.points.at(-1)?.[0] ?? 0) : each.ts,
    );
    const notes: Pick<TrialResult, 'warnings'> = {};
    try {
      const text = { body: trial.expression, argumentNames: Object.keys(trial.arguments) };
      if (trial.type === 'SIMPLE' && !isCondition)
        return { output: String(formulaOf(text.body, text.argumentNames)(all)), error: '' };
      const { run, warnings } = await this.scripts.compileForField(tenantIdOf(scope), text);
      if (warnings.length > 0) notes.warnings = [...warnings];
      const result = await run({ arguments: all, latestTs: Math.max(0, ...times) || Date.now() });
      if (isCondition && typeof result !== 'boolean')
        throw new Error('A condition must return true or false');
      return { output: stringifyJson(result), error: '', ...notes };
    } catch (error) {
      return { output: '', error: toError(error).message, ...notes };
    }
  }
}

function argumentsOf(trial: Trial, exact: Json): Map<string, SingleArgument | RollingArgument> {
  const all = new Map<string, SingleArgument | RollingArgument>();
  for (const [name, given] of Object.entries(trial.arguments)) {
    if (given.type === 'TS_ROLLING') {
      const points = given.values.map(({ ts, value }) => [ts, Number(value ?? NaN)] as const);
      all.set(name, { ...given.timeWindow, points: points.sort(([a], [b]) => a - b) });
    } else {
      const json = ['arguments', name, 'value'].reduce<Json>(
        (holder, key) => (holder instanceof Map ? (holder.get(key) ?? null) : null),
        exact,
      );
      if (json !== null) all.set(name, { ts: given.ts, value: toValue(json) });
    }
  }
  return all;
}
