import { Injectable } from '@nestjs/common';
import { Discovery } from '@thornbill/discovery';
import type { LiveUpdate, LiveUpdates, WatchList } from '@thornbill/messages';
import type { ServiceInfo, Uuid } from '@thornbill/model';
import { ServiceBus } from '@thornbill/queue';
import { GroupCommit, Jobs, nextReceiveTimeUs, Self, Signal, whenDone } from '@thornbill/runtime';
import { LRUCache } from 'lru-cache';
import { onDeparture } from './on-departure.js';

const IDS_PER_MESSAGE = 5000;
const HEARTBEAT_MS = 5000;
const REMEMBERED_WRITERS = 10_000;

export interface LiveListener {
  onUpdate(update: LiveUpdate): void;
  /** The entity itself was changed or deleted, so access to it may have ended. */
  onEntityChanged(entityId: Uuid): void;
  /** Updates may have been lost. */
  onGap(): void;
}

export interface Watch {
  /** Read after this resolves: a value is then in what was read, or reaches the listener. */
  readonly ready: Promise<unknown>;
  stop(): void;
}

interface Watched {
  readonly listeners: Set<LiveListener>;
  readonly ready: Promise<void>;
}

/** A service that writes values, as a tb-core knows it. */
interface Writer {
  readonly serviceId: string;
  sent: number;
  heard: number;
  /** The last message of the last whole list. */
  listed: number;
}

/**
 * Brings the values that any service writes to listeners in this tb-core. It keeps every writer's
 * `LivePublisher` told of the entities watched here. Both sides number their messages: a writer that
 * may have missed one sends everything until it has the whole list again, and listeners hear of a gap.
 */
@Injectable()
export class LiveFeed {
  private readonly watched = new Map<Uuid, Watched>();
  private readonly writers = new Map<string, Writer>();
  /** Outlives a `Writer`: one that drops out of the cluster may write on, fail to send, and come back. */
  private readonly received = new LRUCache<string, number>({ max: REMEMBERED_WRITERS });
  private readonly answered = new Signal();
  private readonly changes = new GroupCommit<Uuid>({
    maxWeight: IDS_PER_MESSAGE,
    write: (entityIds) => this.announce(entityIds),
  });

  constructor(
    private readonly bus: ServiceBus,
    private readonly discovery: Discovery,
    private readonly self: Self,
    jobs: Jobs,
  ) {
    bus.on('liveUpdates', (message) => this.receive(message));
    bus.on('entityChanged', ({ entityId: { id } }) => {
      for (const listener of this.watched.get(id)?.listeners ?? []) listener.onEntityChanged(id);
    });
    bus.missed.on(() => this.reportGap());
    onDeparture(discovery, (serviceId) => this.forget(serviceId));
    jobs.add({
      name: 'watch lists',
      periodMs: HEARTBEAT_MS,
      scope: 'process',
      run: () => this.tell(discovery.members, []),
    });
  }

  /** The caller has checked the access to each entity. */
  watch(entityIds: readonly Uuid[], listener: LiveListener): Watch {
    const ready = entityIds.map((id) => {
      const entity = this.watched.get(id) ?? {
        listeners: new Set<LiveListener>(),
        ready: whenDone((done) => this.changes.add(id, done)),
      };
      this.watched.set(id, entity);
      entity.listeners.add(listener);
      return entity.ready;
    });
    return {
      ready: Promise.all(ready),
      stop: () => entityIds.forEach((id) => this.unwatch(id, listener)),
    };
  }

  private unwatch(entityId: Uuid, listener: LiveListener): void {
    const listeners = this.watched.get(entityId)?.listeners;
    if (!listeners?.delete(listener) || listeners.size > 0) return;
    this.watched.delete(entityId);
    this.changes.add(entityId, () => undefined);
  }

  /** A writer that joins after the list of members was read sends everything until it is told. */
  private async announce(entityIds: readonly Uuid[]): Promise<void> {
    this.tell(await this.discovery.freshMembers(), entityIds);
    const awaited = [...this.writers.values()].map((writer) => ({ writer, sent: writer.sent }));
    await this.answered.until(() =>
      awaited.every(
        ({ writer, sent }) => writer.heard >= sent || this.writers.get(writer.serviceId) !== writer,
      ),
    );
  }

  private tell(members: readonly ServiceInfo[], entityIds: readonly Uuid[]): void {
    const added = entityIds.filter((id) => this.watched.has(id));
    const removed = entityIds.filter((id) => !this.watched.has(id));
    for (const writer of this.writers.values()) this.send(writer, { added, removed });
    for (const { serviceId, roles } of members)
      if (roles.some((role) => role !== 'tb-transport')) this.writer(serviceId);
  }

  private writer(serviceId: string): Writer {
    let writer = this.writers.get(serviceId);
    if (writer === undefined) {
      // Above any number that an earlier process of this name has used.
      writer = { serviceId, sent: nextReceiveTimeUs(), heard: 0, listed: 0 };
      this.writers.set(serviceId, writer);
      this.sendList(writer);
    }
    return writer;
  }

  private sendList(writer: Writer): void {
    const remaining = [...this.watched.keys()];
    let startsList = true;
    do {
      const added = remaining.splice(-IDS_PER_MESSAGE);
      this.send(writer, { added, startsList, endsList: remaining.length === 0 });
      startsList = false;
    } while (remaining.length > 0);
    writer.listed = writer.sent;
  }

  private send(writer: Writer, fields: Partial<WatchList>): void {
    const { serviceId } = writer;
    this.bus
      .send(serviceId, {
        kind: 'watchList',
        from: this.self.serviceId,
        sequence: ++writer.sent,
        added: [],
        removed: [],
        startsList: false,
        endsList: false,
        ...fields,
      })
      .then((isMember) => isMember || this.forget(serviceId))
      // The next heartbeat shows the writer that it has missed a message.
      .catch(() => undefined);
  }

  private receive({ from, sequence, heard, wantsList, updates }: LiveUpdates): void {
    const writer = this.writer(from);
    if (sequence !== 1 && sequence !== (this.received.get(from) ?? sequence - 1) + 1)
      this.reportGap();
    this.received.set(from, sequence);
    writer.heard = heard;
    // Each batch asks until the list is there. Once after each other message is enough.
    if (wantsList && (sequence === 1 || writer.sent > writer.listed)) this.sendList(writer);
    this.answered.emit();
    for (const update of updates)
      for (const listener of this.watched.get(update.entityId)?.listeners ?? [])
        listener.onUpdate(update);
  }

  private reportGap(): void {
    const all = [...this.watched.values()].flatMap(({ listeners }) => [...listeners]);
    for (const listener of new Set(all)) listener.onGap();
  }

  private forget(serviceId: string): void {
    this.writers.delete(serviceId);
    this.answered.emit();
  }
}
