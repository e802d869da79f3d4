import { Injectable } from '@nestjs/common';
import { Database, type Fence, Outbox, type Transaction } from '@thornbill/database';
import type { ChangeDraft, ChangeEvent, CoreMessage } from '@thornbill/messages';
import type { Uuid } from '@thornbill/model';
import { Queue, Topics } from '@thornbill/queue';
import { afterAll, type Done } from '@thornbill/runtime';
import { randomUUID } from 'node:crypto';
import { fitToQueue } from './fit-to-queue.js';

export type ChangeKind = ChangeDraft['kind'];

/** The `tb_core` partition that a change was read from. */
export interface ChangePartition {
  /** Named after the partition. The listener's writes check it, so that an owner that has been replaced makes none. */
  readonly fence: Fence;
}

/**
 * The change leaves the queue once this resolves. It is called again after an outage of the database,
 * and any other failure makes the change a dead letter.
 */
export type ChangeListener<Kind extends ChangeKind> = (
  change: ChangeEvent & { readonly kind: Kind },
  partition: ChangePartition,
) => void | Promise<void>;

/** The changes that one filter selects. */
export interface ChangeStream<Kind extends ChangeKind> {
  /** Only a tb-core calls it: the one that owns the entity's partition. */
  listen(listener: ChangeListener<Kind>): void;
}

interface Selection {
  filter(change: ChangeDraft): boolean;
  readonly listeners: ChangeListener<never>[];
}

/**
 * Takes each change, at least once, to the listeners on the owner of its entity's partition. They
 * are called in the order of the queue, without waiting for one another, so that they can batch.
 * A change that no filter selects is neither encoded nor queued.
 */
@Injectable()
export class ChangeFeed {
  private readonly selections = new Map<ChangeKind, Selection[]>();

  constructor(
    private readonly database: Database,
    private readonly outbox: Outbox,
    private readonly queue: Queue,
    private readonly topics: Topics,
  ) {}

  /**
   * Call it in a service of a `Feature`, so that every process that makes changes has the filter.
   * The filter runs there and again on the owner. It answers from memory, and with true if unsure.
   */
  select<Kind extends ChangeKind>(
    kinds: readonly Kind[],
    filter: (change: ChangeDraft & { readonly kind: Kind }) => boolean,
  ): ChangeStream<Kind> {
    const selection: Selection = { filter, listeners: [] };
    for (const kind of kinds) this.selections.set(kind, [...this.selectionsOf(kind), selection]);
    return { listen: (listener) => void selection.listeners.push(listener) };
  }

  /** If not, a writer need not describe its change. */
  isFollowed(kind: ChangeKind): boolean {
    return this.selections.has(kind);
  }

  /** The change is delivered if and only if the transaction commits. */
  publishIn(transaction: Transaction, change: ChangeDraft): void {
    for (const message of this.messagesOf(change, randomUUID))
      this.outbox.send(transaction, this.topics.core(change.entityId.id), message);
  }

  /**
   * For a write that is durable already, and is repeated unless `done` gets no error. `identify`
   * gives the same id for each repeat.
   */
  publish(change: ChangeDraft, identify: () => Uuid, done: Done): void {
    const messages = this.messagesOf(change, identify);
    const sent = afterAll(messages.length, done);
    for (const message of messages)
      this.queue.send(this.topics.core(change.entityId.id), message, sent);
  }

  /** For the partition's consumer. Ends once every listener has, and rejects if one did. */
  async deliver(change: ChangeEvent, partition: ChangePartition): Promise<void> {
    const calls = this.selectionsOf(change.kind)
      .filter((selection) => selection.filter(change))
      .flatMap(({ listeners }) => listeners)
      .map((listener) => this.database.retrying(async () => listener(change as never, partition)));
    await Promise.allSettled(calls);
    await Promise.all(calls);
  }

  private selectionsOf(kind: ChangeKind): readonly Selection[] {
    return this.selections.get(kind) ?? [];
  }

  private messagesOf(draft: ChangeDraft, identify: () => Uuid): CoreMessage[] {
    if (!this.selectionsOf(draft.kind).some((selection) => selection.filter(draft))) return [];
    const { tenantId, entityId } = draft;
    return fitToQueue({ ...draft, id: identify() }).map((change) => ({
      tenantId,
      entityId,
      task: { kind: 'change', change },
    }));
  }
}
