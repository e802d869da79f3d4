import { toError } from '@thornbill/model';
import { StartupError } from '@thornbill/runtime';
import { constants, existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readdir, rm } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import { isLockFile, lockDirectory, visitHolder } from './directory-lock.js';
import { requireEmbeddedDatabase, startEmbeddedServer } from './embedded-server.js';
import { whilePaused } from './pause.js';
import { publishFolder } from './sync-to-disk.js';

/** Copies a data folder, in use or not, to a new one that is known to open. */
export async function backUpDataFolder(dataDir: string, destination: string): Promise<void> {
  requireEmbeddedDatabase(dataDir);
  const [source, backup] = [resolve(dataDir), resolve(destination)];
  if (existsSync(backup)) throw new StartupError(`${backup} exists. Name a new folder.`);
  if (backup.startsWith(source + sep))
    throw new StartupError('A backup cannot be inside the data folder.');

  let draft: string | undefined;
  try {
    await mkdir(dirname(backup), { recursive: true });
    const folder = (draft = await mkdtemp(`${backup}.unfinished-`));
    await whileUnchanging(source, () => copyContents(source, folder));
    await (await startEmbeddedServer(folder)).close();
    publishFolder(folder, backup);
  } catch (error) {
    if (draft !== undefined) await rm(draft, { recursive: true, force: true });
    throw new StartupError(`No backup was made: ${toError(error).message}`);
  }
}

async function whileUnchanging(dataDir: string, work: () => Promise<void>): Promise<void> {
  const holder = await visitHolder(dataDir);
  if (holder !== undefined) return whilePaused(holder, work);
  const unlock = await lockDirectory(dataDir);
  await work().finally(unlock);
}

async function copyContents(source: string, destination: string): Promise<void> {
  // The root of a volume has a lost+found that only root may read.
  const names = (await readdir(source)).filter(
    (name) => !isLockFile(name) && name !== 'lost+found',
  );
  const options = { recursive: true, dereference: true, mode: constants.COPYFILE_FICLONE };
  for (const name of names) await cp(join(source, name), join(destination, name), options);
}
