import { Injectable } from '@nestjs/common';
import type { EntityType } from '@thornbill/model';
import { afterAll, type Done } from '@thornbill/runtime';
import { AttributeStore, type AttributeWrite } from './attributes/attribute-store.js';
import type { Owner } from './owner.js';
import { type Deletion, type SeriesWrite, TimeSeriesStore } from './series/time-series-store.js';

export interface AttributeChange extends AttributeWrite {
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
  ) {}

  /** Hears this process's writes only, so it belongs in every service that writes. */
  onAttributesChanged(listener: AttributeListener): void {
    this.attributeListeners.push(listener);
  }

  /** Batched. `done` gets no error only once the write is durable. An outage is waited out. */
  saveSeries(write: SeriesWrite, done: Done): void {
    this.series.save(write, done);
  }

  deleteSeries(owner: Owner, keys: readonly string[], deletion: Deletion): Promise<void> {
    return this.series.delete(owner, keys, deletion);
  }

  /** As `saveSeries`. A `null` value deletes. */
  saveAttributes(change: AttributeChange, done: Done): void {
    this.attributes.save(change, (error, values) => {
      if (error !== undefined || values.size === 0) {
        done(error);
        return;
      }
      const applied = { ...change, values };
      const told = afterAll(this.attributeListeners.length, done);
      for (const listener of this.attributeListeners) listener(applied, told);
    });
  }
}
