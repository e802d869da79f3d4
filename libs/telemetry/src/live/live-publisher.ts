import { Injectable } from '@nestjs/common';
import { Discovery } from '@thornbill/discovery';
import { type LiveUpdate, MAX_MESSAGE_BYTES, type WatchList } from '@thornbill/messages';
import type { Uuid } from '@thornbill/model';
import { ServiceBus } from '@thornbill/queue';
import { afterAll, type Done, GroupCommit, Self } from '@thornbill/runtime';
import { onDeparture } from './on-departure.js';

/** In characters, of which each may take three bytes. A batch can be one update over. */
const BATCH_LENGTH = MAX_MESSAGE_BYTES / 16;
const MAX_UPDATE_LENGTH = MAX_MESSAGE_BYTES / 4;

/** A tb-core, as a writer knows it. */
interface Watcher {
  readonly entityIds: Set<Uuid>;
  /** An item without an update only asks for a message to be sent. */
  readonly outbox: GroupCommit<LiveUpdate | undefined>;
  sent: number;
  heard: number;
  wantsList: boolean;
}

/** Sends what this process writes to the tb-cores that have subscribers to it. See `LiveFeed`. */
@Injectable()
export class LivePublisher {
  private readonly watchers = new Map<string, Watcher>();
  private readonly byEntity = new Map<Uuid, Set<Watcher>>();
  /** Those whose list is not known get everything until it is. */
  private readonly unlisted = new Set<Watcher>();

  constructor(
    private readonly bus: ServiceBus,
    private readonly self: Self,
    discovery: Discovery,
  ) {
    bus.on('watchList', (list) => this.hear(list));
    bus.missed.on(() => {
      for (const { serviceId, roles } of discovery.members)
        if (roles.includes('tb-core')) this.askForList(this.watcher(serviceId));
    });
    onDeparture(discovery, (serviceId) => this.forget(serviceId));
  }

  isWatched(entityId: Uuid): boolean {
    return this.byEntity.has(entityId) || this.unlisted.size > 0;
  }

  /** `done` gets no error: a tb-core finds out for itself that a message to it was lost. */
  publish(update: LiveUpdate, done: Done): void {
    const watchers = new Set([...(this.byEntity.get(update.entityId) ?? []), ...this.unlisted]);
    const fitting =
      lengthOf(update) > MAX_UPDATE_LENGTH
        ? { ...update, keys: [], texts: [], isTooLarge: true }
        : update;
    const sent = afterAll(watchers.size, () => done());
    for (const { outbox } of watchers) outbox.add(fitting, sent);
  }

  private hear({ from, sequence, added, removed, startsList, endsList }: WatchList): void {
    const watcher = this.watcher(from);
    if (startsList) {
      this.unlisted.add(watcher);
      this.unwatch(watcher, watcher.entityIds);
      watcher.wantsList = false;
    } else if (watcher.wantsList || sequence !== watcher.heard + 1) {
      return this.askForList(watcher);
    }
    watcher.heard = sequence;
    this.unwatch(watcher, removed);
    for (const id of added) {
      watcher.entityIds.add(id);
      this.byEntity.set(id, (this.byEntity.get(id) ?? new Set<Watcher>()).add(watcher));
    }
    if (endsList) this.unlisted.delete(watcher);
    watcher.outbox.add(undefined, () => undefined);
  }

  private askForList(watcher: Watcher): void {
    this.unlisted.add(watcher);
    watcher.wantsList = true;
    watcher.outbox.add(undefined, () => undefined);
  }

  private watcher(serviceId: string): Watcher {
    const watcher: Watcher = this.watchers.get(serviceId) ?? {
      entityIds: new Set(),
      outbox: new GroupCommit({
        maxWeight: BATCH_LENGTH,
        weigh: (update) => (update ? lengthOf(update) : 0),
        write: (batch) => this.send(serviceId, watcher, batch),
      }),
      sent: 0,
      heard: 0,
      wantsList: false,
    };
    this.watchers.set(serviceId, watcher);
    return watcher;
  }

  private async send(
    serviceId: string,
    watcher: Watcher,
    batch: readonly (LiveUpdate | undefined)[],
  ): Promise<void> {
    const isMember = await this.bus.send(serviceId, {
      kind: 'liveUpdates',
      from: this.self.serviceId,
      sequence: ++watcher.sent,
      heard: watcher.heard,
      wantsList: watcher.wantsList,
      updates: batch.filter((update) => update !== undefined),
    });
    if (!isMember) this.forget(serviceId);
  }

  private forget(serviceId: string): void {
    const watcher = this.watchers.get(serviceId);
    if (watcher === undefined) return;
    this.watchers.delete(serviceId);
    this.unlisted.delete(watcher);
    this.unwatch(watcher, watcher.entityIds);
  }

  private unwatch(watcher: Watcher, entityIds: Iterable<Uuid>): void {
    for (const id of entityIds) {
      watcher.entityIds.delete(id);
      const watchers = this.byEntity.get(id);
      if (watchers?.delete(watcher) && watchers.size === 0) this.byEntity.delete(id);
    }
  }
}

function lengthOf({ keys, texts }: LiveUpdate): number {
  return [...keys, ...texts].reduce((length, text) => length + text.length + 2, 32);
}
