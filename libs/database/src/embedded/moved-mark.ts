import { StartupError } from '@thornbill/runtime';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { syncPath } from './sync-to-disk.js';

const markOf = (dataDir: string): string => resolve(dataDir, 'MOVED');

/** Or the folder would go on taking data that never reaches the server. */
export function markAsMoved(dataDir: string, targetUrl: string): void {
  const { host, pathname } = new URL(targetUrl);
  const note = `It was moved to ${host}${pathname} at ${new Date().toISOString()}.\n`;
  writeFileSync(markOf(dataDir), note, { flush: true });
  syncPath(dataDir);
}

export function refuseMoved(dataDir: string): void {
  const mark = markOf(dataDir);
  if (!existsSync(mark)) return;
  throw new StartupError(
    `The database in ${resolve(dataDir)} is no longer in use. ${readFileSync(mark, 'utf8').trim()} ` +
      `Set DATABASE_URL to that server. To go back to the data as it was then, delete ${mark}.`,
  );
}
