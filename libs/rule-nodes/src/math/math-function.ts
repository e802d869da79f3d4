import {
  ATTRIBUTE_SCOPES,
  BadInputError,
  keyProblem,
  numberIn,
  type RuleMessage,
  toValue,
  type Value,
} from '@thornbill/model';
import {
  type Origin,
  OriginatorState,
  type Outcome,
  RuleNode,
  SUCCESS,
  success,
} from '@thornbill/rule-engine';
import { nextReceiveTimeUs, whenDone } from '@thornbill/runtime';
import { TelemetryWriter } from '@thornbill/telemetry';
import { z } from 'zod';
import { type Applied, isReplay, withApplied } from '../common/applied.js';
import { membersOf } from '../common/body.js';
import { EntityNode } from '../common/entity-node.js';
import { rounded } from '../common/numbers.js';
import { expand } from '../common/patterns.js';
import { booleanField, countField, textField } from '../configuration-fields.js';
import { enriched } from '../enrichment/fetch-to.js';
import { formulaOf, OPERATION_NAMES } from './operations.js';

const PLACES = ['MESSAGE_BODY', 'MESSAGE_METADATA', 'ATTRIBUTE', 'TIME_SERIES'] as const;

const WHOLE_RESULTS = new Set(['GET_EXP', 'CEIL', 'FLOOR']);

const attributeScope = z
  .enum(['', ...ATTRIBUTE_SCOPES])
  .nullish()
  .transform((scope) => scope || 'SERVER_SCOPE');

const argument = z.object({
  name: textField,
  type: z.enum([...PLACES, 'CONSTANT']),
  key: z.coerce.string(),
  attributeScope,
  defaultValue: z.coerce.number().nullish(),
});

const configuration = z.object({
  operation: z.enum(OPERATION_NAMES),
  customFunction: z.string().max(256).nullish(),
  arguments: z.array(argument).min(1).max(16),
  result: z.object({
    type: z.enum(PLACES),
    key: z.string().min(1),
    resultValuePrecision: countField(100),
    addToBody: booleanField,
    addToMetadata: booleanField,
    attributeScope,
  }),
});

/** A result, and the receive time under which it is stored. */
type Written = readonly [result: number, receivedUs: number];

const isStored = ({ type }: { type: string }): boolean =>
  type === 'ATTRIBUTE' || type === 'TIME_SERIES';

@RuleNode({
  type: 'org.thingsboard.rule.engine.math.TbMathNode',
  name: 'math function',
  category: 'ACTION',
  description:
    'Computes a number from the message and stored values, and adds it to the message or stores it.',
  labels: SUCCESS.labels,
  configuration,
  defaults: {
    operation: 'CUSTOM',
    customFunction: '(x - 32) / 1.8',
    arguments: [{ name: 'x', type: 'MESSAGE_BODY', key: 'temperature' }],
    result: {
      type: 'MESSAGE_BODY',
      key: 'temperatureCelsius',
      resultValuePrecision: 2,
      addToBody: false,
      addToMetadata: false,
    },
  },
})
export class MathFunction extends EntityNode<typeof configuration> {
  private readonly formula = formulaOf(
    this.settings.operation,
    this.settings.customFunction ?? '',
    this.settings.arguments.map(({ name }) => name),
  );
  private readonly states = new OriginatorState<Applied<Written>>(this.context);

  async onMessage(message: RuleMessage, origin: Origin): Promise<Outcome> {
    const { result: target } = this.settings;
    let result: number;
    if (isStored(target) && this.settings.arguments.some(isStored)) {
      result = await this.accumulate(message, origin);
    } else {
      result = await this.compute(message);
      if (isStored(target)) await this.store(message, [result, message.receivedUs]);
    }
    const added = [[expand(target.key, message), this.shown(result)]] as const;
    const goesTo = (type: typeof target.type, isAsked: boolean): boolean =>
      isStored(target) ? isAsked : target.type === type;
    let output = message;
    if (goesTo('MESSAGE_BODY', target.addToBody)) output = enriched(output, 'DATA', added);
    if (goesTo('MESSAGE_METADATA', target.addToMetadata))
      output = enriched(output, 'METADATA', added);
    return success(output);
  }

  /** A result may be its own next argument. It is noted before it is stored, so a replay stores it again and adds nothing. */
  private async accumulate(message: RuleMessage, origin: Origin): Promise<number> {
    return this.states.inTurn(origin, message.originator.id, async (turn) => {
      const applied = turn.state;
      let written = applied?.recent.find(([id]) => id === message.id)?.[1];
      if (written === undefined) {
        const result = await this.compute(message);
        if (isReplay(applied, message, origin)) return result;
        written = [
          result,
          Math.max(nextReceiveTimeUs(), (applied?.recent.at(-1)?.[1][1] ?? 0) + 1),
        ];
        await turn.save(withApplied(applied, message, origin, written));
      }
      await this.store(message, written);
      return written[0];
    });
  }

  private async compute(message: RuleMessage): Promise<number> {
    const values = await Promise.all(
      this.settings.arguments.map(async (each) => {
        const key = expand(each.key, message);
        const value = await this.read(each, key, message);
        const number = value === undefined ? each.defaultValue : numberIn(value);
        if (number === undefined || number === null)
          throw new BadInputError(`${key} is ${value === undefined ? 'missing' : 'no number'}`);
        return Number(number);
      }),
    );
    const result = this.formula(values);
    if (!Number.isFinite(result)) throw new BadInputError(`The result is ${result}`);
    return result;
  }

  private async read(
    { type, attributeScope: scope }: z.output<typeof argument>,
    key: string,
    message: RuleMessage,
  ): Promise<Value | undefined> {
    const { originator, metadata } = message;
    switch (type) {
      case 'CONSTANT':
        return key;
      case 'MESSAGE_METADATA':
        return Object.hasOwn(metadata, key) ? metadata[key] || undefined : undefined;
      case 'MESSAGE_BODY': {
        const json = membersOf(message)?.get(key) ?? null;
        return json === null ? undefined : toValue(json);
      }
      case 'ATTRIBUTE':
        return (await this.entities.attributes(originator.id, [{ scope, key }]))[0];
      case 'TIME_SERIES':
        return (await this.entities.latest(originator.id, [key])).get(key)?.value;
    }
  }

  /** A time series gets the result unrounded. */
  private store({ originator }: RuleMessage, [result, receivedUs]: Written): Promise<void> {
    const { type, key, attributeScope: scope } = this.settings.result;
    const problem = keyProblem(key);
    if (problem !== undefined) throw new BadInputError(`Not stored, because ${problem}`);
    const writer = this.context.use(TelemetryWriter);
    const { id: entityId, entityType } = originator;
    const values = new Map([[key, type === 'TIME_SERIES' ? result : this.shown(result)]]);
    const write = { tenantId: this.context.tenantId, entityId, receivedUs, values };
    return whenDone((done) =>
      type === 'TIME_SERIES'
        ? writer.saveSeries({ ...write, ts: Math.floor(receivedUs / 1000) }, done)
        : writer.saveAttributes({ ...write, entityType, scope, notifyDevice: true }, done),
    );
  }

  private shown(result: number): Value {
    const places = WHOLE_RESULTS.has(this.settings.operation)
      ? 0
      : this.settings.result.resultValuePrecision;
    return places === 0 && Math.abs(result) < 2 ** 63
      ? BigInt(Math.trunc(result))
      : rounded(result, places);
  }
}
