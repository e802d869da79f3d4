import { Injectable } from '@nestjs/common';
import { ChangeFeed } from '@thornbill/change-feed';
import type { Transaction } from '@thornbill/database';
import type {
  AttributesSaved,
  Author,
  ChangeDraft,
  FieldHints,
  SeriesSaved,
} from '@thornbill/messages';
import {
  BadInputError,
  deriveId,
  type EntityType,
  type Uuid,
  type Value,
  valueToJson,
  valueToText,
} from '@thornbill/model';
import { UsageCounter } from '@thornbill/queue';
import { afterAll, type Done, nextReceiveTimeUs, whenDone } from '@thornbill/runtime';
import {
  type AttributeCopy,
  AttributeStore,
  type AttributeValue,
  type AttributeWrite,
} from './attributes/attribute-store.js';
import { LivePublisher } from './live/live-publisher.js';
import type { Owner } from './owner.js';
import { isOutranked } from './series/latest-order.js';
import { moveSeries } from './series/move-series.js';
import {
  type Deletion,
  type Point,
  type SeriesWrite,
  TimeSeriesStore,
} from './series/time-series-store.js';
import { wholeView } from './viewing/viewer.js';

/** The `source` of live updates that are not attributes. */
export const TIME_SERIES = 'TIME_SERIES';

/** Whose values are written, and by whom. */
export interface WriteTarget extends Owner {
  readonly entityType: EntityType;
  readonly author: Author;
}

interface WriteOptions extends FieldHints {
  /** Stored, but not pushed to subscribers. */
  readonly skipsSubscribers?: boolean;
  /** Not stored, but still pushed to subscribers and fed to calculated fields. */
  readonly skipsStorage?: boolean;
}

export interface SeriesChange extends SeriesWrite, WriteTarget, WriteOptions {
  /** The platform's own figures, which no tenant's quota pays for. */
  readonly isUncounted?: boolean;
}

export interface AttributeChange extends AttributeWrite, WriteTarget, WriteOptions {
  /** Whether a device is to hear of a change of its shared attributes. */
  readonly notifyDevice: boolean;
  /** Called with the values that took effect, if any did, before the write is done. */
  onApplied?(values: AttributeWrite['values']): void;
}

/** Tells subscribers and the change feed of what a transaction wrote. Call it after the commit. */
export type Tell = () => Promise<unknown>;

/**
 * The one way to change time series and attributes. After the durable write, it tells subscribers
 * and the change feed. Its caller waits for both, so after a crash they hear of the change again.
 */
@Injectable()
export class TelemetryWriter {
  constructor(
    private readonly series: TimeSeriesStore,
    private readonly attributes: AttributeStore,
    private readonly live: LivePublisher,
    private readonly usage: UsageCounter,
    private readonly feed: ChangeFeed,
  ) {}

  /** Batched. `done` gets no error only once the write is durable. An outage is waited out. */
  saveSeries(change: SeriesChange, done: Done): void {
    if (change.entityType === 'ENTITY_VIEW')
      return done(
        new BadInputError('An entity view has no time series of its own: write to its source'),
      );
    if (change.skipsStorage) return this.tellOfSeries(change, change.values, done);
    this.series.save(change, (error) => {
      if (error !== undefined) return done(error);
      const values = this.series.storedOf(change);
      if (!change.isUncounted && change.only !== 'latest')
        this.usage.of(change.tenantId).storageDataPointsCount += values.size;
      this.tellOfSeries(change, values, done);
    });
  }

  /** Subscribers hear of each latest value that went, and of the one that took its place. */
  async deleteSeries(
    owner: WriteTarget,
    keys: readonly string[],
    deletion: Deletion,
  ): Promise<void> {
    const view = wholeView(owner);
    const before = await this.series.latestTimes(view, keys);
    const { startTs, endTs, receivedUs = nextReceiveTimeUs() } = deletion;
    await this.series.delete(owner, keys, { ...deletion, receivedUs });
    const deleted = {
      ...headerOf({ ...owner, receivedUs }),
      kind: 'seriesDeleted',
      keys,
      startTs,
      endTs,
    } as const;
    const identify = (): Uuid => deriveId(owner.entityId, receivedUs, startTs, endTs, ...keys);
    await whenDone((done) => this.feed.publish(deleted, identify, done));
    if (!this.live.isWatched(owner.entityId)) return;
    const after = await this.series.latestTimes(view, keys);
    const push = (ts: number, key: string, value: Value | null): Promise<void> =>
      whenDone((done) => this.push(owner, TIME_SERIES, ts, new Map([[key, value]]), done));
    const gone = [...before].filter(([key, ts]) => {
      const successorTs = after.get(key);
      return successorTs === undefined || isOutranked(successorTs, ts);
    });
    await Promise.all(gone.map(([key, ts]) => push(ts, key, null)));
    for (const [key] of gone.filter(([each]) => after.has(each))) {
      const successor = (await this.series.latest(view, [key])).get(key);
      if (successor) await push(successor.ts, key, successor.value);
    }
  }

  /** As `saveSeries`. A `null` value deletes. */
  saveAttributes(change: AttributeChange, done: Done): void {
    const ts = change.receivedAt ?? Date.now();
    if (change.skipsStorage) return this.tellOfAttributes(change, ts, change.values, done);
    const timed = change.receivedAt === ts ? change : { ...change, receivedAt: ts };
    this.attributes.save(timed, (error, applied) => {
      if (error !== undefined || applied.size === 0) return done(error);
      // The store sorts the keys, and devices are told of them in the writer's order.
      const values = applied.size === change.values.size ? change.values : applied;
      change.onApplied?.(values);
      this.tellOfAttributes(change, ts, values, done);
    });
  }

  /** For an attribute that must change with other rows. False if it has that value already. */
  async setAttributeIn(
    transaction: Transaction,
    attribute: WriteTarget & AttributeValue,
  ): Promise<boolean> {
    if (!(await this.attributes.setIn(transaction, attribute))) return false;
    const values = new Map([[attribute.key, attribute.value]]);
    const change = { ...attribute, values, receivedUs: nextReceiveTimeUs(), notifyDevice: true };
    this.feed.publishIn(transaction, attributesSaved(change, Date.now(), values));
    return true;
  }

  /** Stores copies of another entity's readings as latest values. No quota pays for them. */
  async copySeriesIn(transaction: Transaction, copies: readonly SeriesChange[]): Promise<Tell> {
    const writes = copies.map((copy) => ({ ...copy, only: 'latest' as const, skipsFields: true }));
    await this.series.saveIn(transaction, writes);
    const tell = (write: SeriesChange): Promise<void> =>
      whenDone((done) => this.tellOfSeries(write, this.series.storedOf(write), done));
    return () => Promise.all(writes.map(tell));
  }

  /** As `copySeriesIn`, in place of all the latest values that the target has. */
  async replaceLatestIn(
    transaction: Transaction,
    target: Write,
    points: ReadonlyMap<string, Point>,
  ): Promise<Tell> {
    const before = await this.series.clearLatestIn(transaction, target);
    const copies = Array.from(points, ([key, { ts, value }]) => ({
      ...target,
      ts,
      values: new Map([[key, value]]),
    }));
    const tellOfCopies = await this.copySeriesIn(transaction, copies);
    const gone = [...before].filter(([key, ts]) => (points.get(key)?.ts ?? -Infinity) < ts);
    const pushGone = ([key, ts]: [string, number]): Promise<void> =>
      whenDone((done) => this.push(target, TIME_SERIES, ts, new Map([[key, null]]), done));
    return () => Promise.all(gone.map(pushGone)).then(tellOfCopies);
  }

  async copyAttributesIn(transaction: Transaction, copy: AttributeCopy & Write): Promise<Tell> {
    const copied = await this.attributes.copyIn(transaction, copy);
    return () =>
      Promise.all(
        copied.map(({ scope, key, value, lastUpdateTs }) => {
          const values = new Map([[key, value]]);
          const change = { ...copy, scope, values, notifyDevice: false, skipsFields: true };
          return whenDone((done) => this.tellOfAttributes(change, lastUpdateTs, values, done));
        }),
      );
  }

  /** Makes an entity's time series and attributes another tenant's. */
  async moveToTenant(transaction: Transaction, owner: Owner, tenantId: Uuid): Promise<void> {
    await moveSeries(transaction, owner, tenantId);
    await this.attributes.moveToTenant(transaction, owner, tenantId);
  }

  private tellOfSeries(change: SeriesChange, values: SeriesChange['values'], done: Done): void {
    if (values.size === 0) return done();
    const told = afterAll(2, done);
    this.feed.publish(seriesSaved(change, values), () => idOf(change, change.ts), told);
    this.push(change, TIME_SERIES, change.ts, values, told);
  }

  private tellOfAttributes(
    change: AttributeChange,
    ts: number,
    values: AttributeChange['values'],
    done: Done,
  ): void {
    const told = afterAll(2, done);
    this.feed.publish(attributesSaved(change, ts, values), () => idOf(change, change.scope), told);
    this.push(change, change.scope, ts, values, told);
  }

  private push(
    { entityId, skipsSubscribers }: Owner & WriteOptions,
    source: string,
    ts: number,
    values: ReadonlyMap<string, Value | null>,
    done: Done,
  ): void {
    if (skipsSubscribers || !this.live.isWatched(entityId)) return done();
    const saved = {
      entityId,
      source,
      ts,
      keys: [] as string[],
      texts: [] as string[],
      isTooLarge: false,
    };
    const deleted = { ...saved, keys: [] as string[], texts: [] };
    for (const [key, value] of values) {
      (value === null ? deleted : saved).keys.push(key);
      if (value !== null) saved.texts.push(valueToText(value));
    }
    const updates = [saved, deleted].filter(({ keys }) => keys.length > 0);
    const sent = afterAll(updates.length, done);
    for (const update of updates) this.live.publish(update, sent);
  }
}

type Write = WriteTarget & { readonly receivedUs: number };

function headerOf({
  tenantId,
  entityType,
  entityId: id,
  author,
  receivedUs,
}: Write): Pick<ChangeDraft, 'tenantId' | 'entityId' | 'author' | 'receivedUs'> {
  return { tenantId, entityId: { entityType, id }, author, receivedUs };
}

/** Every reading passes through this or the next, so they spread nothing. */
function seriesSaved(change: SeriesChange, values: SeriesChange['values']): SeriesSaved {
  return {
    kind: 'series',
    tenantId: change.tenantId,
    entityId: { entityType: change.entityType, id: change.entityId },
    author: change.author,
    receivedUs: change.receivedUs,
    ts: change.ts,
    values,
    cause: change.cause,
    supersededKeys: change.supersededKeys,
    skipsFields: change.skipsFields,
    isUnstored: change.skipsStorage === true || change.only !== undefined,
  };
}

function attributesSaved(
  change: AttributeChange,
  ts: number,
  values: AttributeChange['values'],
): AttributesSaved {
  return {
    kind: 'attributes',
    tenantId: change.tenantId,
    entityId: { entityType: change.entityType, id: change.entityId },
    author: change.author,
    receivedUs: change.receivedUs,
    scope: change.scope,
    notifyDevice: change.notifyDevice,
    ts,
    values,
    cause: change.cause,
    skipsFields: change.skipsFields,
    isUnstored: change.skipsStorage,
  };
}

/** From the values that were asked for: a replay asks for the same, though fewer may take effect. */
function idOf(
  { entityId, receivedUs, values }: SeriesChange | AttributeChange,
  place: number | string,
): Uuid {
  const texts = [...values].map(
    ([key, value]) => `${key}\0${value === null ? '' : valueToJson(value)}`,
  );
  return deriveId(entityId, receivedUs, place, texts.join('\0'));
}
