import { Injectable } from '@nestjs/common';
import type { Transaction } from '@thornbill/database';
import { type EntityType, type Uuid, type Value, valueToText } from '@thornbill/model';
import { UsageCounter } from '@thornbill/queue';
import { afterAll, type Done, whenDone } from '@thornbill/runtime';
import {
  AttributeStore,
  type AttributeValue,
  type AttributeWrite,
} from './attributes/attribute-store.js';
import { LivePublisher } from './live/live-publisher.js';
import type { Owner } from './owner.js';
import { isOutranked } from './series/latest-order.js';
import { moveSeries } from './series/move-series.js';
import { type Deletion, type SeriesWrite, TimeSeriesStore } from './series/time-series-store.js';

/** The `source` of live updates that are not attributes. */
export const TIME_SERIES = 'TIME_SERIES';

interface WriteOptions {
  /** Stored, but not pushed to subscribers. */
  readonly skipsSubscribers?: boolean;
  /** Pushed to subscribers, but not stored. */
  readonly skipsStorage?: boolean;
}

export interface SeriesChange extends SeriesWrite, WriteOptions {
  /** The platform's own figures, which no tenant's quota pays for. */
  readonly isUncounted?: boolean;
}

export interface AttributeChange extends AttributeWrite, WriteOptions {
  readonly entityType: EntityType;
  /** Whether a device is to hear of a change of its shared attributes. */
  readonly notifyDevice: boolean;
}

/**
 * Gets only the values that took effect; `null` is a deletion. The writer's caller waits for `done`,
 * so after a crash the listener hears of the change again.
 */
export type AttributeListener = (change: AttributeChange, done: Done) => void;

/** The one way to change time series and attributes. After the durable write, it tells who must know. */
@Injectable()
export class TelemetryWriter {
  private readonly attributeListeners: AttributeListener[] = [];

  constructor(
    private readonly series: TimeSeriesStore,
    private readonly attributes: AttributeStore,
    private readonly live: LivePublisher,
    private readonly usage: UsageCounter,
  ) {}

  /** Hears this process's writes only, so it belongs in every service that writes. */
  onAttributesChanged(listener: AttributeListener): void {
    this.attributeListeners.push(listener);
  }

  /** Batched. `done` gets no error only once the write is durable. An outage is waited out. */
  saveSeries(change: SeriesChange, done: Done): void {
    if (change.skipsStorage) return this.push(change, TIME_SERIES, change.ts, change.values, done);
    this.series.save(change, (error) => {
      if (error !== undefined) return done(error);
      const values = this.series.storedOf(change);
      if (!change.isUncounted && change.only !== 'latest')
        this.usage.of(change.tenantId).storageDataPointsCount += values.size;
      this.push(change, TIME_SERIES, change.ts, values, done);
    });
  }

  /** Subscribers hear of each latest value that went, and of the one that took its place. */
  async deleteSeries(owner: Owner, keys: readonly string[], deletion: Deletion): Promise<void> {
    const before = await this.series.latestTimes(owner, keys);
    await this.series.delete(owner, keys, deletion);
    if (!this.live.isWatched(owner.entityId)) return;
    const after = await this.series.latestTimes(owner, keys);
    const push = (ts: number, key: string, value: Value | null): Promise<void> =>
      whenDone((done) => this.push(owner, TIME_SERIES, ts, new Map([[key, value]]), done));
    const gone = [...before].flatMap(([key, ts]) => {
      const successorTs = after.get(key);
      return successorTs === undefined || isOutranked(successorTs, ts) ? key : [];
    });
    await Promise.all(gone.map((key) => push(0, key, null)));
    for (const key of gone.filter((each) => after.has(each))) {
      const successor = (await this.series.latest(owner, [key])).get(key);
      if (successor) await push(successor.ts, key, successor.value);
    }
  }

  /** As `saveSeries`. A `null` value deletes. */
  saveAttributes(change: AttributeChange, done: Done): void {
    const ts = change.receivedAt ?? Date.now();
    if (change.skipsStorage) return this.push(change, change.scope, ts, change.values, done);
    const timed = { ...change, receivedAt: ts };
    this.attributes.save(timed, (error, values) => {
      if (error !== undefined || values.size === 0) return done(error);
      const applied = { ...timed, values };
      const told = afterAll(this.attributeListeners.length + 1, done);
      for (const listener of this.attributeListeners) listener(applied, told);
      this.push(change, change.scope, ts, values, told);
    });
  }

  /** For an attribute that must change with other rows. False if it has that value already. */
  setAttributeIn(transaction: Transaction, attribute: AttributeValue): Promise<boolean> {
    return this.attributes.setIn(transaction, attribute);
  }

  /** Makes an entity's time series and attributes another tenant's. */
  async moveToTenant(transaction: Transaction, owner: Owner, tenantId: Uuid): Promise<void> {
    await moveSeries(transaction, owner, tenantId);
    await this.attributes.moveToTenant(transaction, owner, tenantId);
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
