import Papa from 'papaparse';
import { api } from '../api/client.js';
import { type CsvRow, misfitOf, type Table } from './csv.js';
import { type ApiColumn, type Importable, needsKey, type Target } from './mapping.js';

const ROWS_PER_CALL = 500;

export interface Plan {
  hasHeader: boolean;
  update: boolean;
  targets: Target[];
}

export interface Progress {
  readonly done: number;
  readonly total: number;
  readonly created: number;
  readonly updated: number;
  readonly failures: readonly { line: number; cause: string }[];
}

export const dataRowsOf = ({ rows, headerAt }: Table, hasHeader: boolean): readonly CsvRow[] =>
  hasHeader ? rows.slice(headerAt + 1) : rows;

/** Sends the mapped columns a part at a time, and tells each failure by its line in the user's file. */
export async function* runImport(
  noun: Importable,
  table: Table,
  { hasHeader, update, targets }: Plan,
): AsyncGenerator<Progress> {
  const { delimiter, width } = table;
  const isMapped = (_: unknown, index: number): boolean =>
    index < width && targets[index]?.type !== 'SKIP';
  const columns = targets
    .filter(isMapped)
    .map((target) => (needsKey(target) ? target : { type: target.type }) as ApiColumn);
  const spelling = ({ cells }: CsvRow): string => cells.slice(0, width).join().toLowerCase();
  const header = hasHeader ? table.rows[table.headerAt] : undefined;
  const rows = dataRowsOf(table, hasHeader).filter(
    (row) => !header || spelling(row) !== spelling(header),
  );

  let progress: Progress = { done: 0, total: rows.length, created: 0, updated: 0, failures: [] };
  yield progress;
  while (progress.done < rows.length) {
    const part = rows.slice(progress.done, progress.done + ROWS_PER_CALL);
    const failures: Progress['failures'][number][] = [];
    const sent: { text: string; line: number }[] = [];
    for (const row of part) {
      const cells = row.cells.filter(isMapped);
      const cause = misfitOf(row, width) ?? (cells.some(Boolean) ? undefined : 'The name is empty');
      if (cause) failures.push({ line: row.line, cause });
      else
        sent.push(
          ...Papa.unparse([cells], { delimiter, quotes: true })
            .split('\n')
            .map((text) => ({ text, line: row.line })),
        );
    }
    const file = sent.map(({ text }) => text).join('\n');
    const { created, updated, errorsList } = await api.post(
      `/api/${noun}/bulk_import`,
      {},
      { file, mapping: { columns, delimiter, header: false, update } },
    );
    for (const error of errorsList) {
      const [, line, cause = error] = /^Line (\d+): (.*)/s.exec(error) ?? [];
      failures.push({ line: sent[Number(line) - 1]?.line ?? 0, cause });
    }
    yield (progress = {
      done: progress.done + part.length,
      total: rows.length,
      created: progress.created + created,
      updated: progress.updated + updated,
      failures: [...progress.failures, ...failures.sort((a, b) => a.line - b.line)],
    });
  }
}
