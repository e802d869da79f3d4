import {
  BadInputError,
  eventTimeOf,
  numberIn,
  POST_TELEMETRY,
  type RuleMessage,
} from '@thornbill/model';
import {
  failure,
  type Origin,
  type Outcome,
  routeTo,
  RuleNode,
  success,
  SUCCESS,
} from '@thornbill/rule-engine';
import { z } from 'zod';
import { Once } from '../common/applied.js';
import { membersOf } from '../common/body.js';
import { EntityNode } from '../common/entity-node.js';
import { numberOf, rounded } from '../common/numbers.js';
import { booleanField, textField } from '../configuration-fields.js';
import { enriched } from './fetch-to.js';

const configuration = z.object({
  inputValueKey: z.string().min(1),
  outputValueKey: z.string().min(1),
  useCache: booleanField,
  addPeriodBetweenMsgs: booleanField,
  periodValueKey: textField,
  round: z.coerce.number().int().nullish(),
  tellFailureIfDeltaIsNegative: booleanField,
  excludeZeroDeltas: booleanField,
});

type Reading = readonly [ts: number, value: number];

@RuleNode({
  type: 'org.thingsboard.rule.engine.metadata.CalculateDeltaNode',
  name: 'calculate delta',
  category: 'ENRICHMENT',
  description: "Adds the difference between a reading and the originator's previous one.",
  labels: ['Success', 'Other'],
  configuration,
  defaults: {
    inputValueKey: 'pulseCounter',
    outputValueKey: 'delta',
    useCache: true,
    addPeriodBetweenMsgs: false,
    periodValueKey: 'periodInMs',
    round: null,
    tellFailureIfDeltaIsNegative: true,
    excludeZeroDeltas: false,
  },
  upgrades: [(old) => (old.excludeZeroDeltas ??= false)],
})
export class CalculateDelta extends EntityNode<typeof configuration> {
  private readonly once = new Once<Reading | null, Reading>(this.context);

  async onMessage(message: RuleMessage, origin: Origin): Promise<Outcome> {
    const { settings } = this;
    const json =
      message.type === POST_TELEMETRY ? membersOf(message)?.get(settings.inputValueKey) : undefined;
    if (json === undefined) return routeTo('Other');
    const value = numberOf(json);
    if (value === undefined) throw new BadInputError(`${settings.inputValueKey} is no number`);
    const ts = eventTimeOf(message);
    const known = settings.useCache
      ? await this.once.apply(message, origin, async (last) => ({
          result: last ?? (await this.storedBefore(message, ts)),
          state: [ts, value],
        }))
      : undefined;
    const [previousTs, previous] = (known === undefined
      ? await this.storedBefore(message, ts)
      : known) ?? [ts, value];
    if (value < previous && settings.tellFailureIfDeltaIsNegative)
      return failure(new Error('Delta value is negative!'));
    const delta =
      typeof settings.round === 'number'
        ? rounded(value - previous, settings.round)
        : value - previous;
    if (delta === 0 && settings.excludeZeroDeltas) return SUCCESS;
    return success(
      enriched(message, 'DATA', [
        [settings.outputValueKey, Number.isInteger(delta) ? BigInt(delta) : delta],
        [
          settings.periodValueKey,
          settings.addPeriodBetweenMsgs ? BigInt(ts - previousTs) : undefined,
        ],
      ]),
    );
  }

  /** After a replay the latest value is this reading or a later one, so the history is asked. */
  private async storedBefore(
    { originator: { id } }: RuleMessage,
    ts: number,
  ): Promise<Reading | null> {
    const key = this.settings.inputValueKey;
    let point = (await this.entities.latest(id, [key])).get(key);
    if (point && point.ts >= ts)
      [point] = await this.entities.series(id, (store, owner) =>
        store.range(owner, key, { startTs: 0, endTs: ts, limit: 1, order: 'DESC' }),
      );
    const value = point && numberIn(point.value);
    return point && value !== undefined ? [point.ts, Number(value)] : null;
  }
}
