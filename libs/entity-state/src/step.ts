import type { Fence, Transaction } from '@thornbill/database';
import type { Uuid } from '@thornbill/model';
import type { HeldMessage } from './held/held-message.js';

export interface StateKey {
  /** Whose state it is: a rule node, say. Steps that name one owner share its state. */
  readonly ownerId: Uuid;
  readonly entityId: Uuid;
}

/** The partition that a message was read from, for as long as this process owns it. */
export interface Partition {
  /** Named after the partition. Every write checks it. */
  readonly fence: Fence;
  /** These may have been added to the partition's held messages. */
  onTimers(timers: readonly HeldMessage[]): void;
}

/** Names one message at one step. A message is a replay exactly if this record is stored. */
export interface ReplayRecord {
  readonly stepId: Uuid;
  readonly messageId: Uuid;
  /** Shared with every message that it stems from, which is how those keep the record alive. */
  readonly receivedUs: number;
  /** At least as many as the queues that it has passed. */
  readonly hops: number;
}

/** Further writes in the state's transaction, made in one call with those of other states. */
export interface JointWrite<Item = unknown> {
  /** `writeAll` may be run again after a rollback. */
  readonly writer: { writeAll(transaction: Transaction, items: readonly Item[]): Promise<void> };
  readonly items: readonly Item[];
  /**
   * The statements that they need besides those that all share, roughly. With none, the state's next
   * steps join the write, and so cannot read what it writes. One state's joint writes have one writer.
   */
  readonly statements: number;
}

/** What a message does to a state. All of it becomes durable, or none. State and result are JSON. */
export type Change<State, Result> = {
  /** Unchanged if absent. */
  readonly state?: State | undefined;
  readonly timers?: readonly HeldMessage[] | undefined;
  readonly joint?: JointWrite | undefined;
} & (
  | { readonly result: Result; readonly write?: undefined }
  /** Further writes, in the same transaction, which give the result. It may be run again after a rollback. */
  | { readonly write: (transaction: Transaction) => Promise<Result>; readonly result?: undefined }
);

export interface Step<State, Result> {
  readonly partition: Partition;
  readonly record: ReplayRecord;
  /**
   * Decides, and writes nothing that could not be repeated: it runs again if another process changes
   * the state first. `isDurable` is false if the state comes from a step that is yet to be written.
   */
  apply(
    state: State | undefined,
    isDurable: boolean,
  ): Change<State, Result> | Promise<Change<State, Result>>;
  /** Called in place of `apply`, at the same point in the entity's order. */
  readonly onReplay?: (() => Promise<void>) | undefined;
}
