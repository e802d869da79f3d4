import {
  BadInputError,
  eventTimeOf,
  numberIn,
  POST_TELEMETRY,
  type RuleMessage,
  type Uuid,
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
import { LRUCache } from 'lru-cache';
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

const DEVICES_IN_MEMORY = 10_000;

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
  private readonly lastSeen = new LRUCache<Uuid, Reading>({
    maxSize: DEVICES_IN_MEMORY,
    sizeCalculation: () => 1,
  });

  async onMessage(message: RuleMessage, origin: Origin): Promise<Outcome> {
    const { settings } = this;
    const json =
      message.type === POST_TELEMETRY ? membersOf(message)?.get(settings.inputValueKey) : undefined;
    if (json === undefined) return routeTo('Other');
    const value = numberOf(json);
    if (value === undefined) throw new BadInputError(`${settings.inputValueKey} is no number`);
    const ts = eventTimeOf(message);
    const found = settings.useCache
      ? await this.rememberedBefore(message, origin, [ts, value])
      : await this.storedBefore(message, ts);
    const [previousTs, previous] = found ?? [ts, value];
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

  private async rememberedBefore(
    message: RuleMessage,
    origin: Origin,
    reading: Reading,
  ): Promise<Reading | null> {
    const [ts] = reading;
    const seen = this.lastSeen.get(message.originator.id);
    this.lastSeen.set(message.originator.id, reading);
    const known = await this.once.apply(message, origin, async (last) => ({
      result: last ?? (await this.storedBefore(message, ts)),
      state: reading,
    }));
    if (known !== undefined) return known;
    // Too long a burst is replayed. It comes in order, but may not have reached the history.
    const stored = await this.storedBefore(message, ts);
    if (seen && seen[0] < ts && (stored === null || seen[0] > stored[0])) return seen;
    if (stored === null) throw new Error('The reading before this replayed one is no longer known');
    return stored;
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
