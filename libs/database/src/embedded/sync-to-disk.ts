import { closeSync, fsyncSync, openSync, readdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Gives a finished folder its name, so that a crash never leaves half of it there. */
export function publishFolder(draft: string, directory: string): void {
  for (const entry of readdirSync(draft, { recursive: true, encoding: 'utf8' }))
    syncPath(join(draft, entry));
  syncPath(draft);
  renameSync(draft, directory);
  syncPath(dirname(directory));
}

export function syncPath(path: string): void {
  // Windows syncs nothing through a read-only descriptor, and journals its directories by itself.
  if (process.platform === 'win32') return;
  const descriptor = openSync(path, 'r');
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
