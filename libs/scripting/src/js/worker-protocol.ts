import type { JsCall, JsResult } from '@thornbill/messages';

export interface WorkerSetup {
  /** For one call. */
  readonly timeLimitMs: number;
  /** For all calls of one tenant in one batch. Those beyond it are not run. */
  readonly tenantLimitMs: number;
  /** Holds the index of the call under way, so that the culprit is known when the worker must be killed. */
  readonly progress: Int32Array;
}

/** Each distinct function travels once. */
export interface WorkerBatch {
  readonly functions: readonly Pick<JsCall, 'tenantId' | 'source'>[];
  readonly calls: readonly { readonly function: number; readonly arguments: readonly string[] }[];
}

export interface WorkerReply {
  /** Null for a call that was not run. */
  readonly results: readonly (JsResult | null)[];
  /** Its memory ran out, and nothing in it can be trusted any more. */
  readonly isSpent: boolean;
}
