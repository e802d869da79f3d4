// The entry point of the thread of `HistoryThread`. What it imports, it loads: keep that light.
import { once } from 'node:events';
import { parentPort } from 'node:worker_threads';
import type { Queries } from './chunk-table.js';
import { asBuffer, HISTORY_TASKS, type Task, type TaskReport } from './history-tasks.js';

parentPort?.on('message', ({ name, input, port }: Task) => {
  const report = (message: TaskReport): void => port.postMessage(message);
  const sql: Queries = {
    async query<Row>(statement: string, values: unknown[]): Promise<Row[]> {
      report({ statement, values });
      const [rows] = (await once(port, 'message')) as [Record<string, unknown>[]];
      for (const row of rows) if ('data' in row) row.data = asBuffer(row.data);
      return rows as Row[];
    },
  };
  HISTORY_TASKS[name](sql, input as never).then(
    (result) => report({ result }),
    (error: unknown) => report({ error }),
  );
});
