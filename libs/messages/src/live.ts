import type { Uuid } from '@thornbill/model';

/** From a tb-core to a service that writes values: the entities that have subscribers there. */
export interface WatchList {
  readonly kind: 'watchList';
  readonly from: string;
  /** Rises by one with each message to the same service, so that a loss shows. */
  readonly sequence: number;
  readonly added: Uuid[];
  readonly removed: Uuid[];
  /** A whole list may take several messages. Any other message is a change to it. */
  readonly startsList: boolean;
  readonly endsList: boolean;
}

/** Values of watched entities, and the answer to a `WatchList`. */
export interface LiveUpdates {
  readonly kind: 'liveUpdates';
  readonly from: string;
  /** Starts at 1, and rises by one. */
  readonly sequence: number;
  /** Everything written from now on is sent as the `WatchList` of this sequence number asks. */
  readonly heard: number;
  readonly wantsList: boolean;
  readonly updates: LiveUpdate[];
}

export interface LiveUpdate {
  readonly entityId: Uuid;
  /** `TIME_SERIES`, or an attribute scope. */
  readonly source: string;
  readonly ts: number;
  readonly keys: string[];
  /** One for each key. None if the keys were deleted. */
  readonly texts: string[];
  /** The values did not fit into a message, and are left out. */
  readonly isTooLarge: boolean;
}
