// Installs and builds whatever is out of date. It runs before any package exists, so it uses only Node.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));

const CONSOLE = join('apps', 'web-ui', 'src');

function filesUnder(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path).flatMap((name) =>
    name === 'generated' || name.endsWith('.test.ts') ? [] : filesUnder(join(path, name)),
  );
}

function runWhenChanged(files, stampFile, announcement, command) {
  const hash = createHash('sha256');
  for (const file of files) hash.update(file).update(readFileSync(file));
  const stamp = hash.digest('hex');
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === stamp) return;
  console.error(announcement);
  execSync(command, { stdio: ['ignore', 2, 2] });
  writeFileSync(stampFile, stamp);
}

runWhenChanged(
  ['package-lock.json'],
  'node_modules/.thornbill-stamp',
  'Installing packages…',
  'npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error',
);
runWhenChanged(
  ['package-lock.json', '.swcrc', 'tools', 'proto', 'apps', 'libs', 'bench']
    .flatMap(filesUnder)
    .filter((file) => !file.startsWith(CONSOLE)),
  'dist/.stamp',
  'Building…',
  'node tools/build.mjs',
);
runWhenChanged(
  ['package-lock.json', 'apps/web-ui'].flatMap(filesUnder),
  'dist/.console-stamp',
  'Building the console…',
  'node node_modules/vite/bin/vite.js build apps/web-ui',
);
