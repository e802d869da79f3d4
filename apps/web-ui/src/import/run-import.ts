import { api } from '../api/client.js';
import type { Importable, Preview } from './mapping.js';

const MIN_ROWS_PER_PART = 500;
/** Each part sends the whole file, so their number must not grow with it. */
const MAX_PARTS = 20;

export interface Progress {
  readonly done: number;
  readonly total: number;
  readonly created: number;
  readonly updated: number;
  readonly failures: readonly { line: number; cause: string }[];
  readonly failedFile: string;
}

/** Imports what was previewed a part at a time, so that it can be followed, stopped and continued. */
export async function* runImport(
  noun: Importable,
  file: string,
  { mapping, previewedTs, totalRows: total }: Preview,
  from?: Progress,
): AsyncGenerator<Progress> {
  const limit = Math.max(MIN_ROWS_PER_PART, Math.ceil(total / MAX_PARTS));
  let progress: Progress = from ?? {
    done: 0,
    total,
    created: 0,
    updated: 0,
    failures: [],
    failedFile: '',
  };
  yield progress;
  while (progress.done < total) {
    const request = { file, mapping, previewedTs, offset: progress.done, limit };
    const part = await api.post(`/api/${noun}/bulk_import/part`, {}, request);
    yield (progress = {
      done: Math.min(progress.done + limit, total),
      total,
      created: progress.created + part.created,
      updated: progress.updated + part.updated,
      failures: [...progress.failures, ...part.failures],
      failedFile: (progress.failedFile || part.failedHeader) + part.failedRows,
    });
  }
}
