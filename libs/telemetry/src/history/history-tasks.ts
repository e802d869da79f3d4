// What passes between `HistoryThread` and its worker.
import type { MessagePort } from 'node:worker_threads';
import { thinChunks } from './chunk-table.js';
import { compactSlice } from './compact-slice.js';

export const HISTORY_TASKS = { compactSlice, thinChunks };

export type TaskName = keyof typeof HISTORY_TASKS;
export type InputOf<Name extends TaskName> = Parameters<(typeof HISTORY_TASKS)[Name]>[1];
export type ResultOf<Name extends TaskName> = Awaited<ReturnType<(typeof HISTORY_TASKS)[Name]>>;

export interface Task {
  readonly name: TaskName;
  readonly input: unknown;
  /** The task's own. The worker sends `TaskReport`s on it, and gets each statement's rows. */
  readonly port: MessagePort;
}

export type TaskReport =
  | { readonly statement: string; readonly values: unknown[] }
  | { readonly result: unknown }
  | { readonly error: unknown };

/** A `Buffer` arrives in another thread as a plain array of bytes. */
export function asBuffer(value: unknown): unknown {
  return ArrayBuffer.isView(value)
    ? Buffer.from(value.buffer, value.byteOffset, value.byteLength)
    : value;
}
