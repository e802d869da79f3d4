import { Injectable } from '@nestjs/common';
import { Database } from '@thornbill/database';
import { RuleMessages } from '@thornbill/entities';
import {
  deriveId,
  type EntityId,
  keyProblem,
  POST_ATTRIBUTES,
  POST_TELEMETRY,
  QuotaSpentError,
  type Uuid,
  type Value,
  type Values,
} from '@thornbill/model';
import type { FieldOutput } from '@thornbill/rules';
import { allEnded, KeyedMutex, whenDone } from '@thornbill/runtime';
import { Queue } from '@thornbill/queue';
import { TelemetryWriter } from '@thornbill/telemetry';
import {
  type Calculation,
  CalculationError,
  type Place,
  type Removal,
  type Result,
  type Sample,
  timeOfReceipt,
} from '../calculation.js';
import { lineageOf, samplesText, valuesText } from './result-text.js';

type Origin = Place & Pick<Calculation, 'receivedUs'> & { readonly fieldIds: Uuid[] };
type Immediate<Type> = Extract<
  Extract<FieldOutput, { type: Type }>['strategy'],
  { type: 'IMMEDIATE' }
>;

/** Saves results, or sends them to the rule chain. Ids and times follow from the calculation, so a repeat writes the same. */
@Injectable()
export class ResultWriter {
  /** By target, so that its messages keep their order while their routes are looked up. */
  private readonly routing = new KeyedMutex<Uuid>();

  constructor(
    private readonly writer: TelemetryWriter,
    private readonly messages: RuleMessages,
    private readonly queue: Queue,
    private readonly database: Database,
  ) {}

  /** Throws at once if the result cannot be stored. Resolves once it is durable. */
  write({ samples, targets, stemsFrom }: Result, calculation: Calculation): Promise<unknown> {
    const { field, member, terms, receivedUs } = calculation;
    const origin = {
      field,
      member,
      terms,
      receivedUs,
      fieldIds: lineageOf(calculation, stemsFrom),
    };
    const output = field.definition.configuration.output as FieldOutput;
    checkStorable(samples, output, origin);
    const writes = (targets ?? [member.entityId]).map((target) => {
      if (output.type === 'TIME_SERIES') {
        const { strategy } = output;
        if (strategy.type === 'RULE_CHAIN')
          return this.send(origin, target, POST_TELEMETRY, samplesText(samples));
        return allEnded(samples.map((sample) => this.saveSeries(origin, target, sample, strategy)));
      }
      const { strategy, scope } = output;
      const values = new Map(samples.flatMap((sample) => [...sample.values]));
      if (strategy.type === 'RULE_CHAIN')
        return this.send(origin, target, POST_ATTRIBUTES, valuesText(values), { scope });
      return this.saveAttributes(origin, target, values, scope, strategy);
    });
    const written = allEnded(writes);
    // Its failure is reported when the pass waits for it.
    written.catch(() => undefined);
    return written;
  }

  async remove(
    removals: readonly Removal[],
    { field, member, receivedUs }: Calculation,
  ): Promise<void> {
    const target = {
      tenantId: member.tenantId,
      entityId: member.entityId.id,
      entityType: member.entityId.entityType,
      author: { entityType: 'CALCULATED_FIELD', id: field.definition.id },
    } as const;
    for (const { key, ...range } of removals)
      await this.writer.deleteSeries(target, [key], { ...range, latest: 'rewrite', receivedUs });
  }

  private saveSeries(
    origin: Origin,
    target: EntityId,
    { ts, values }: Sample,
    strategy: Immediate<'TIME_SERIES'>,
  ): Promise<void> {
    const { saveTimeSeries, saveLatest } = strategy;
    const { member, field, terms, receivedUs } = origin;
    return whenDone((done) =>
      this.writer.saveSeries(
        {
          tenantId: member.tenantId,
          entityId: target.id,
          entityType: target.entityType,
          author: { entityType: 'CALCULATED_FIELD', id: field.definition.id },
          ts: ts ?? timeOfReceipt(receivedUs),
          receivedUs,
          values,
          ttlSeconds: strategy.ttl || terms.defaultTtlSeconds,
          only: saveTimeSeries === saveLatest ? undefined : saveLatest ? 'latest' : 'history',
          skipsStorage: !saveTimeSeries && !saveLatest,
          skipsSubscribers: !strategy.sendWsUpdate,
          skipsFields: !strategy.processCfs,
          cause: { fieldIds: origin.fieldIds },
        },
        done,
      ),
    );
  }

  private async saveAttributes(
    origin: Origin,
    target: EntityId,
    values: Values,
    scope: Extract<FieldOutput, { type: 'ATTRIBUTES' }>['scope'],
    strategy: Immediate<'ATTRIBUTES'>,
  ): Promise<void> {
    const { member, field, receivedUs } = origin;
    const applied = new Map<string, Value>();
    await whenDone((done) =>
      this.writer.saveAttributes(
        {
          tenantId: member.tenantId,
          entityId: target.id,
          entityType: target.entityType,
          author: { entityType: 'CALCULATED_FIELD', id: field.definition.id },
          scope,
          receivedUs,
          receivedAt: timeOfReceipt(receivedUs),
          values,
          notifyDevice: true,
          onlyOnChange: strategy.updateAttributesOnlyOnValueChange,
          skipsStorage: !strategy.saveAttribute,
          skipsSubscribers: !strategy.sendWsUpdate,
          skipsFields: !strategy.processCfs,
          cause: { fieldIds: origin.fieldIds },
          onApplied: (changed) =>
            changed.forEach((value, key) => value !== null && applied.set(key, value)),
        },
        done,
      ),
    );
    if (strategy.sendAttributesUpdatedNotification && applied.size > 0)
      await this.send(origin, target, 'ATTRIBUTES_UPDATED', valuesText(applied), { scope });
  }

  private async send(
    origin: Origin,
    originator: EntityId,
    type: string,
    data: string,
    metadata = {},
  ): Promise<void> {
    const { member, field, receivedUs } = origin;
    const { id, name } = field.definition;
    const draft = {
      id: deriveId(id, member.entityId.id, originator.id, receivedUs),
      tenantId: member.tenantId,
      originator,
      type,
      data,
      metadata: { calculatedFieldName: name, ...metadata },
      ts: timeOfReceipt(receivedUs),
      receivedUs,
      fieldIds: origin.fieldIds,
    };
    const { sent } = await this.routing.run(originator.id, async () => {
      const { topic, message } = await this.database.retrying(() => this.messages.route(draft));
      return { sent: whenDone((done) => this.queue.send(topic, message, done)) };
    });
    await sent;
  }
}

export function checkStorable(
  samples: readonly Sample[],
  output: FieldOutput,
  { terms }: Place,
): void {
  for (const { values } of samples) {
    for (const key of values.keys()) {
      const problem = keyProblem(key);
      if (problem !== undefined) throw new CalculationError(`Not stored, because ${problem}`);
    }
  }
  const { strategy } = output;
  if (
    'saveTimeSeries' in strategy &&
    strategy.saveTimeSeries &&
    terms.disabledFeatures.includes('db')
  )
    throw new QuotaSpentError('db');
}
